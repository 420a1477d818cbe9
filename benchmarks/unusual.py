"""Videos unlike the trailers that Matinee was tuned on, cut together from the Kinetics clips."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import VideoFrame

from benchmarks.inputs import data
from schemas.settings import settings
from workers.drafts import draft_of


class Cut(NamedTuple):
    size: tuple[int, int]
    seconds: int
    shot_seconds: float = 2.5
    rate: int = 24
    codec: str = "libx264"


CUTS = {
    "4k": Cut((3840, 2160), 20),
    "hevc": Cut((1920, 1080), 30, codec="libx265"),
    "60_a_second": Cut((1920, 1080), 30, rate=60),
    "fast_cutting": Cut((1280, 720), 10, shot_seconds=0.25),
    "20_minutes": Cut((640, 360), 1200, shot_seconds=8),
}


def video(name: str) -> Path:
    """Made once, and kept in the cache."""
    file, cut = settings().cache / "benchmarks" / f"{name}.mp4", CUTS[name]
    if file.exists():
        return file
    file.parent.mkdir(exist_ok=True)
    with draft_of(file) as draft, av.open(draft, "w") as container:
        stream = container.add_stream(cut.codec, cut.rate, options={"preset": "superfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = cut.size
        for number, frame in zip(range(cut.seconds * cut.rate), _frames(cut), strict=False):
            scaled = frame.reformat(*cut.size, "yuv420p")
            scaled.pts, scaled.time_base = number, 1 / stream.codec_context.framerate
            scaled.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(scaled))
        container.mux(stream.encode())
    return file


def _frames(cut: Cut) -> Iterator[VideoFrame]:
    """Each clip's frames in turn, played at the cut's own rate, so that none repeats."""
    clips = sorted(data("actions").glob("*.mp4"))
    for index in cycle(np.random.default_rng(cut.seconds + cut.rate).permutation(len(clips))):
        with av.open(clips[index]) as clip:
            count = round(cut.shot_seconds * cut.rate)
            yield from (frame for _, frame in zip(range(count), clip.decode(video=0), strict=False))
