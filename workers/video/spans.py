"""Cutting the stream of pictures into spans: a shot, or ten seconds of a long one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from workers.video import bars
from workers.video.picture import WHOLE, Picture, Region
from workers.video.shots import Transition

SPAN_SECONDS = 10
_SHORTEST_REST = 2.5  # a shot is not split for less
_HOLD_SECONDS = 0.06  # 12 to 16 pictures a second, and one in even the shortest shot
_HOLD_SIDE = 640  # the largest size that anyone samples at
_BAR_PROBES = 5


@dataclass(frozen=True)
class Span:
    shot: int
    start: float
    end: float
    pictures: Sequence[Picture]  # at least one, and none from inside a dissolve or fade
    region: Region = WHOLE  # within the black bars
    is_black: bool = False
    opens_shot: bool = True

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def count(self, per_second: float) -> int:
        """How many samples that rate asks for. Every span gets one."""
        return min(max(1, round(self.seconds * per_second)), len(self.pictures))

    def spread(self, count: int) -> list[Picture]:
        return _spread(self.pictures, count)


class SpanCutter:
    """Holds reduced pictures until their shot is known, which bounds memory at about 20 s."""

    def __init__(self) -> None:
        self._held: list[Picture] = []
        self._previous: Picture | None = None
        self._shot = 0
        self._start = self._shot_start = 0.0
        self._clean_from = 0.0
        self._region = WHOLE

    def hold(self, picture: Picture) -> None:
        if self._previous is None or picture.time >= self._previous.time + _HOLD_SECONDS:
            self._previous = picture.reduced(_HOLD_SIDE)
            self._held.append(self._previous)

    def cut(self, transitions: Sequence[Transition], settled: float) -> Iterator[Span]:
        """The spans that are complete, given that no other transition comes before `settled`."""
        for transition in transitions:
            yield from self._end_shot(transition.midpoint, transition.start)
            self._clean_from = transition.end
        yield from self._long_spans(settled)

    def finish(self, duration: float) -> Iterator[Span]:
        yield from self._end_shot(duration, inf)

    def _end_shot(self, end: float, clean_until: float) -> Iterator[Span]:
        yield from self._long_spans(end)
        yield self._span(end, clean_until)
        self._shot, self._shot_start = self._shot + 1, end

    def _long_spans(self, until: float) -> Iterator[Span]:
        while until > self._start + SPAN_SECONDS + _SHORTEST_REST:
            yield self._span(self._start + SPAN_SECONDS, inf)

    def _span(self, end: float, clean_until: float) -> Span:
        start, self._start = self._start, end
        shown = [picture for picture in self._held if picture.time < end or end == start]
        # The last one stays: at a variable rate, it may be all that the next span shows.
        del self._held[: len(shown) - 1]
        own = [picture for picture in shown if picture.time >= start] or shown[-1:]
        clean = [picture for picture in own if self._clean_from <= picture.time < clean_until]
        pictures = clean or _spread(own, 1)
        lit = bars.lit_pixels(_spread(pictures, min(len(pictures), _BAR_PROBES)))
        self._region = bars.inside_bars(lit, self._region)
        opens_shot = start == self._shot_start
        return Span(self._shot, start, end, pictures, self._region, bars.is_black(lit), opens_shot)


def _spread(pictures: Sequence[Picture], count: int) -> list[Picture]:
    """The picture nearest to the middle of each of `count` equal stretches of time."""
    times = np.array([picture.time for picture in pictures])
    margin = (times[-1] - times[0]) / max(len(times) - 1, 1) / 2
    edges = np.linspace(times[0] - margin, times[-1] + margin, 2 * count + 1)
    return [pictures[np.abs(times - middle).argmin()] for middle in edges[1::2]]
