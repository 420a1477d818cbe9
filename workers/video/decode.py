"""The one pass over a trailer's frames. It finds the shots and hands on their pictures."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2

from schemas.findings import Kind
from workers.arrays import Array
from workers.background import in_background
from workers.video.picture import Picture
from workers.video.reader import Video
from workers.video.shots import ShotFinder, Transition, thumbnail
from workers.video.spans import Span, SpanCutter
from workers.video.still import read_still
from workers.video.timeline import Timeline

# Raise this when the shots or the pictures of a trailer would come out differently.
VERSION = "1"

_KEYFRAME_SIDE = 640
_KEYFRAME_QUALITY = 85
_KEYFRAME_CANDIDATES = 3


class _Replay:
    """Stands in for the shot finder, with transitions that it found earlier."""

    def __init__(self, transitions: Sequence[Transition]) -> None:
        self._ahead = deque(transitions)
        self.settled = 0.0

    def push(self, time: float, thumbnail: Array) -> list[Transition]:
        self.settled = time
        passed = []
        while self._ahead and self._ahead[0].midpoint <= time:
            passed.append(self._ahead.popleft())
        return passed

    def finish(self) -> list[Transition]:
        return list(self._ahead)


def decode(
    file: Path, on_span: Callable[[Span], None], known: Sequence[Transition] | None = None
) -> Timeline:
    """Call `on_span` for each span in turn. With `known` transitions, no others are sought."""
    is_black: dict[int, bool] = {}

    def hand_on(spans: Iterable[Span]) -> None:
        for span in spans:
            is_black[span.shot] = span.is_black and is_black.get(span.shot, True)
            on_span(span)

    cutter = SpanCutter()
    if still := read_still(file):
        cutter.hold(still)
        hand_on(cutter.finish(0))
        return Timeline(Kind.STILL, still.size, 0, [], [is_black[0]])

    video, finder = Video(file), ShotFinder() if known is None else _Replay(known)
    transitions: list[Transition] = []
    # The decoder would stand still while spans are sampled and stored.
    with in_background(hand_on) as hand_on_meanwhile:
        for picture in video:
            cutter.hold(picture)
            found = finder.push(picture.time, thumbnail(*picture.planes))
            transitions += found
            if spans := list(cutter.cut(found, finder.settled)):
                hand_on_meanwhile(spans)
    found = finder.finish()
    hand_on(cutter.cut(found, 0))
    hand_on(cutter.finish(video.duration))
    shots = list(is_black.values())
    return Timeline(Kind.VIDEO, picture.size, video.duration, transitions + found, shots)


def key_picture(span: Span) -> Picture:
    """The sharpest of a few of the span's pictures."""
    return max(span.spread(_KEYFRAME_CANDIDATES), key=_sharpness)


def keyframe(picture: Picture) -> bytes:
    """A JPEG of the whole displayed frame."""
    bgr = cv2.cvtColor(picture.rgb(picture.fit(_KEYFRAME_SIDE)), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _KEYFRAME_QUALITY])[1].tobytes()


def _sharpness(picture: Picture) -> float:
    edges = cv2.Laplacian(picture.luma(picture.fit(_KEYFRAME_SIDE // 2)), cv2.CV_16S)
    return cv2.norm(edges, cv2.NORM_L1)
