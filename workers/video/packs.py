"""Frame packs: the few pixels that one analyser needs, in parts of bounded size."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import safetensors.numpy

from workers.arrays import Array
from workers.video.picture import Region
from workers.video.spans import Span

_PART_BYTES = 12 * 2**20


@dataclass(frozen=True)
class Sample:
    shot: int
    seconds: float  # how much of the shot it stands for
    times: list[float]
    region: Region
    pixels: Array  # one picture for each distinct time


def frames_of(span: Span, per_second: float, longest: int) -> Iterator[Sample]:
    """Single RGB frames, evenly spread, without their black bars."""
    pictures = span.spread(span.count(per_second))
    for picture in pictures:
        pixels = picture.rgb(picture.fit(longest, span.region), span.region)[None]
        yield Sample(span.shot, span.seconds / len(pictures), [picture.time], span.region, pixels)


class PackWriter:
    def __init__(self, save_part: Callable[[int, bytes], None]) -> None:
        self._save_part = save_part
        self._samples: list[Sample] = []
        self._numbers = count()

    def add(self, samples: Iterable[Sample]) -> None:
        self._samples += samples
        if sum(sample.pixels.nbytes for sample in self._samples) >= _PART_BYTES:
            self._flush(is_last=False)

    def finish(self) -> None:
        self._flush(is_last=True)

    def _flush(self, *, is_last: bool) -> None:
        index = [[s.shot, s.seconds, s.times, s.region] for s in self._samples]
        part = {str(n): np.ascontiguousarray(each.pixels) for n, each in enumerate(self._samples)}
        part["index"] = np.frombuffer(json.dumps(index).encode(), np.uint8)
        part["is_last"] = np.array(is_last)
        self._save_part(next(self._numbers), safetensors.numpy.save(part))
        self._samples = []


def read_pack(load_part: Callable[[int], bytes]) -> Iterator[Sample]:
    for number in count():
        part = safetensors.numpy.load(load_part(number))
        index = json.loads(part["index"].tobytes())
        for position, (shot, seconds, times, region) in enumerate(index):
            yield Sample(shot, seconds, times, Region(*region), part[str(position)])
        if part["is_last"]:
            return
