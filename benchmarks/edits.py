"""Edits source clips into videos whose every transition is known.

Besides cuts, dissolves and fades, the videos hold what trailers use to fool a detector: flashes,
strobes, whip pans, shake, dark shots, repeated frames, letterboxing, a logo, runs of very short
shots and second views of one scene.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # height x width x RGB
Kind = Literal["cut", "dissolve", "fade", "gradual"]  # an answer key may not say which blend

WIDTH, HEIGHT = 256, 144
BAR_HEIGHT = 18  # leaves a 2.39:1 picture
FRAME_RATES = (24, 30, 25, 60, 24, 12)
SOURCE_FRAMES = 150
MIN_SOURCE_SECONDS = 2.0


@dataclass(frozen=True)
class Boundary:
    """A transition's first and last frame. Both are the new shot's first frame for a cut."""

    first: int
    last: int
    kind: Kind


@dataclass(frozen=True)
class Source:
    """A stretch of one clip, held as 4:2:0 frames to halve its memory."""

    frames: Sequence[Picture]
    rate: float

    def picture_at(self, time: float) -> Picture:
        """Plays forwards and backwards in turn, so that the footage never runs out."""
        last = len(self.frames) - 1
        index = last - abs(int(time * self.rate) % (2 * last) - last)
        return np.asarray(cv2.cvtColor(self.frames[index], cv2.COLOR_YUV2RGB_I420))


def load_source(path: Path) -> Source | None:
    """Returns the clip's longest early stretch with no sudden change, unless that is too short.

    Some clips hold cuts of their own. They are avoided by plain frame differences, so that no
    detector under test chooses its own footage. Their own dissolves get through.
    """
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        rate = float(stream.average_rate or 30)
        frames = [
            frame.reformat(WIDTH, HEIGHT, "yuv420p").to_ndarray().astype(np.uint8)
            for frame in islice(container.decode(stream), SOURCE_FRAMES)
        ]
    changes = np.array([cv2.absdiff(a, b).mean() for a, b in pairwise(frames)])
    breaks = [
        index + 1
        for index, change in enumerate(changes)
        if change > 3 + 2 * np.percentile(changes[max(0, index - 6) : index + 7], 70)
    ]
    start, stop = max(pairwise([0, *breaks, len(frames)]), key=lambda run: run[1] - run[0])
    return Source(frames[start:stop], rate) if stop - start >= MIN_SOURCE_SECONDS * rate else None


def write_edit(path: Path, sources: Sequence[Source], seed: int, shots: int = 40) -> list[Boundary]:
    """Writes an H.264 video and returns its boundaries."""
    rate = FRAME_RATES[seed % len(FRAME_RATES)]
    editor = _Editor(sources, rate, random.Random(seed))
    letterboxed, branded = editor.chance(0.5), editor.chance(0.3)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "26"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.thread_count = WIDTH, HEIGHT, 1
        for picture in editor.edit(shots):
            if letterboxed:
                picture[:BAR_HEIGHT] = picture[-BAR_HEIGHT:] = 0
            if branded:
                cv2.putText(picture, "TV1", (214, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3, 2)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return editor.boundaries


class _Editor:
    def __init__(self, sources: Sequence[Source], rate: int, rng: random.Random) -> None:
        self.boundaries: list[Boundary] = []
        self._sources = sources
        self._rate = rate
        self._rng = rng
        self._length = 0

    def chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def edit(self, shots: int) -> Iterator[Picture]:
        for picture in self._sequence(shots):
            yield picture
            self._length += 1

    def _sequence(self, shots: int) -> Iterator[Picture]:
        cameras = islice(self._cameras(), shots)
        shot = next(cameras)
        yield from self._body(shot)
        joins = (self._cut, self._flash_cut, self._dissolve, self._fade)
        for following in cameras:
            (join,) = self._rng.choices(joins, weights=(55, 7, 23, 15))
            yield from join(shot, following)
            shot = following
            if join == self._cut and self.chance(0.25):
                yield from islice(shot, self._frames(0.12, 0.2, at_least=3))
            else:
                yield from self._body(shot)

    def _frames(self, shortest: float, longest: float, at_least: int = 1) -> int:
        return max(at_least, round(self._rng.uniform(shortest, longest) * self._rate))

    def _mark(self, frames: int, kind: Kind) -> None:
        self.boundaries.append(Boundary(self._length, self._length + max(0, frames - 1), kind))

    def _cameras(self) -> Iterator[Iterator[Picture]]:
        for source in self._rng.sample(self._sources, len(self._sources)):
            gain = self._rng.uniform(0.15, 0.4) if self.chance(0.25) else 1.0
            yield self._film(source, gain)
            if self.chance(0.2):
                yield map(_close_up, self._film(source, gain))

    def _film(self, source: Source, gain: float) -> Iterator[Picture]:
        """An endless shot, which may be shaky or animated on twos."""
        offset = self._rng.uniform(0, 2)
        shake = self._rng.uniform(2, 6) if self.chance(0.1) else 0.0
        repeats = 2 if self._rate > 20 and self.chance(0.15) else 1
        frame = 0
        while True:
            picture = source.picture_at(offset + frame / self._rate)
            picture = _shift(picture, self._rng.gauss(0, shake), self._rng.gauss(0, shake))
            for _ in range(repeats):
                yield _mix(np.zeros_like(picture), picture, gain)
            frame += repeats

    def _body(self, shot: Iterator[Picture]) -> Iterator[Picture]:
        yield from islice(shot, self._frames(0.3, 1.2))
        if self.chance(0.4):
            yield from self._rng.choice((self._flash, self._flash, self._strobe, self._whip))(shot)
        yield from islice(shot, self._frames(0.3, 1.2))

    def _flash(self, shot: Iterator[Picture]) -> Iterator[Picture]:
        strength = min(1.0, self._rng.uniform(0.4, 1.3))
        overexposed = self.chance(0.4)
        for picture in islice(shot, self._rng.randint(1, 4)):
            if overexposed:
                yield np.asarray(cv2.convertScaleAbs(picture, alpha=1 + 3 * strength, beta=30))
            else:
                yield _mix(picture, np.full_like(picture, 255), strength)

    def _strobe(self, shot: Iterator[Picture]) -> Iterator[Picture]:
        for _ in range(self._rng.randint(3, 6)):
            yield from self._flash(shot)
            yield from islice(shot, self._rng.randint(1, 4))

    def _whip(self, shot: Iterator[Picture]) -> Iterator[Picture]:
        """Pans, with motion blur, across the picture's mirror image and on to the picture again."""
        frames = self._frames(0.4, 0.8)
        positions = WIDTH * (1 - np.cos(np.linspace(0, np.pi, frames + 1)))
        for (before, after), picture in zip(pairwise(positions), shot, strict=False):
            shutter = 1 + int(after - before) // 2
            yield np.asarray(cv2.blur(_shift(picture, after, 0), (shutter, 1)))

    def _cut(self, _old: Iterator[Picture], _new: Iterator[Picture]) -> Iterator[Picture]:
        self._mark(0, "cut")
        yield from ()

    def _flash_cut(self, old: Iterator[Picture], _new: Iterator[Picture]) -> Iterator[Picture]:
        flash = list(self._flash(old))
        self._mark(len(flash) + 1, "cut")
        yield from flash

    def _dissolve(self, old: Iterator[Picture], new: Iterator[Picture]) -> Iterator[Picture]:
        frames = self._frames(0.2, 2.0 if self.chance(0.3) else 1.0, at_least=3)
        self._mark(frames, "dissolve")
        for share in _ramp(frames):
            yield _mix(next(old), next(new), share)

    def _fade(self, old: Iterator[Picture], new: Iterator[Picture]) -> Iterator[Picture]:
        blank = np.full((HEIGHT, WIDTH, 3), 255 if self.chance(0.25) else 0, np.uint8)
        fading_out, held = self._frames(0.15, 1.0), self._frames(0, 0.6)
        fading_in = 0 if self.chance(0.25) else self._frames(0.15, 1.0)
        self._mark(fading_out + held + fading_in, "fade")
        yield from (_mix(next(old), blank, share) for share in _ramp(fading_out))
        yield from (blank.copy() for _ in range(held))
        yield from (_mix(blank, next(new), share) for share in _ramp(fading_in))


def _ramp(frames: int) -> list[float]:
    return [(frame + 1) / (frames + 1) for frame in range(frames)]


def _mix(old: Picture, new: Picture, share: float) -> Picture:
    return np.asarray(cv2.addWeighted(old, 1 - share, new, share, 0))


def _close_up(picture: Picture) -> Picture:
    centre = picture[HEIGHT // 4 : -HEIGHT // 4, WIDTH // 4 : -WIDTH // 4]
    return np.asarray(cv2.resize(centre, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC))


def _shift(picture: Picture, right: float, down: float) -> Picture:
    matrix = np.array([[1, 0, round(right)], [0, 1, round(down)]], np.float32)
    return np.asarray(
        cv2.warpAffine(
            picture, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT
        )
    )
