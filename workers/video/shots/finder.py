"""Runs the detectors over a sliding window, and reports each transition once it is certain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from workers.video.shots.cuts import find_cuts
from workers.video.shots.dissolves import find_dissolves
from workers.video.shots.fades import find_fades
from workers.video.shots.flashes import find_flashes
from workers.video.shots.frames import Frame, Pixels, measure
from workers.video.shots.transition import Transition

MIN_SHOT_SECONDS = 0.07
MIN_FRAME_SECONDS = 0.008  # closer frames are skipped, which bounds the window's size
JOIN_SECONDS = 0.15  # a dissolve this close to another blend is a part of it
PRECEDENCE = ("cut", "dissolve", "fade")  # joined transitions take the kind that comes last here

CONTEXT_SECONDS = 3.0  # kept on both sides of a midpoint: half of the longest fade, and a margin
BLOCK_SECONDS = 2.5  # how much is settled at a time
# A blend's midpoint may move a little from one window to the next. Reporting this far ahead of
# `settled` stops it from slipping through between the two.
EARLY_SECONDS = 0.4


class ShotFinder:
    """Takes one video's thumbnails in order, and returns its transitions in order.

    Every transition whose midpoint is before `settled` has been returned. `settled` trails the
    newest frame by less than 6 s. A frame whose time does not advance is ignored.
    """

    def __init__(self) -> None:
        self.settled = -inf
        self._frames: list[Frame] = []
        self._latest = Transition.cut(-inf)

    def push(self, time: float, thumbnail: Pixels) -> list[Transition]:
        if not self._frames:
            self.settled = time
            self._latest = Transition.cut(time)  # the first shot starts here
        elif time < self._frames[-1].time + MIN_FRAME_SECONDS:
            return []
        self._frames.append(measure(time, thumbnail))

        horizon = time - CONTEXT_SECONDS
        if horizon - EARLY_SECONDS < self.settled + BLOCK_SECONDS:
            return []
        transitions = self._report(horizon)
        self.settled = horizon - EARLY_SECONDS
        while self._frames[1].time < self.settled - CONTEXT_SECONDS:
            del self._frames[0]
        return transitions

    def finish(self) -> list[Transition]:
        transitions = self._report(self._frames[-1].time - MIN_SHOT_SECONDS) if self._frames else []
        self._frames.clear()
        self.settled = inf
        return transitions

    def _report(self, horizon: float) -> list[Transition]:
        reported = []
        for found in _find_transitions(self._frames):
            if found.midpoint <= self._latest.end:  # an earlier window reported it
                continue
            transition = replace(found, start=max(found.start, self._latest.end))
            earliest = max(self.settled, self._latest.midpoint + MIN_SHOT_SECONDS)
            if earliest <= transition.midpoint <= horizon:
                reported.append(transition)
                self._latest = transition
        return reported


def _find_transitions(frames: Sequence[Frame]) -> list[Transition]:
    flashes = list(find_flashes(frames))
    lit = {frame for flash in flashes for frame in flash.lit}
    steady = [frame for frame in frames if frame not in lit]
    # A step over a flash is longer than its rivals, so the flash judges that step itself.
    bridged = {flash.after.time for flash in flashes}
    cuts = [cut for cut in find_cuts(steady) if cut.start not in bridged]
    cuts += [Transition.cut(flash.after.time) for flash in flashes if flash.changes_scene]
    fades = list(find_fades(frames, cuts))
    dissolves = [
        dissolve
        for stretch in _stretches_between(steady, [*fades, *cuts])
        for dissolve in find_dissolves(stretch)
    ]
    return _joined([*fades, *cuts, *dissolves])


def _stretches_between(
    frames: Sequence[Frame], transitions: list[Transition]
) -> Iterator[list[Frame]]:
    edges = [Transition.cut(-inf), *_joined(transitions), Transition.cut(inf)]
    for opening, closing in pairwise(edges):
        if stretch := [frame for frame in frames if opening.end <= frame.time < closing.start]:
            yield stretch


def _joined(transitions: list[Transition]) -> list[Transition]:
    """Sorts the transitions, and makes one of those that different detectors saw parts of."""
    joined: list[Transition] = []
    for transition in sorted(transitions, key=lambda t: t.start):
        if joined and _belong_together(joined[-1], transition):
            earlier = joined.pop()
            kind = max(earlier.kind, transition.kind, key=PRECEDENCE.index)
            joined.append(Transition(earlier.start, max(earlier.end, transition.end), kind))
        else:
            joined.append(transition)
    return joined


def _belong_together(earlier: Transition, later: Transition) -> bool:
    kinds = {earlier.kind, later.kind}
    reach = JOIN_SECONDS if "dissolve" in kinds and "cut" not in kinds else 0
    return later.start <= earlier.end + reach
