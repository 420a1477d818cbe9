"""Cuts: one step between frames that motion cannot explain, and that stands out from the rest."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from workers.video.shots.frames import Frame, difference
from workers.video.shots.mismatch import UNRELATED, mismatch
from workers.video.shots.transition import Transition

# Long enough to see past a repeated frame, too short to see the far end of a three-frame shot.
RIVAL_SECONDS = 0.09
MIN_CHANGE = 1.0  # changes are mean absolute differences, in 8-bit levels
NOISE_CHANGE = 0.2

# A step's prominence is its change over its rivals'. The higher, the less mismatch a cut needs.
MIN_PROMINENCE = 1.2
SHARP_PROMINENCE = 2.5
JUMP_PROMINENCE = 6.0
JUMP_MISMATCH = 0.3
JUMP_CHANGE = 4.0
PALETTE_PROMINENCE = 3.0
PALETTE_CHANGE = 4.0
MISMATCH_MARGIN = 0.3  # over the rivals' own mismatch
ONE_SIDED_MISMATCH = 0.65  # for a step that stands out from the rivals on one side only


def find_cuts(frames: Sequence[Frame]) -> list[Transition]:
    steps = _Steps(frames)
    return [
        Transition.cut(frame.time) for step, frame in enumerate(frames[1:]) if steps.is_cut(step)
    ]


class _Steps:
    """Step `i` leads from frame `i` to frame `i + 1`."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._times = [frame.time for frame in frames]
        self._changes = [difference(a.layout, b.layout) for a, b in pairwise(frames)]
        self._palette_changes = [difference(a.palette, b.palette) for a, b in pairwise(frames)]

    def is_cut(self, step: int) -> bool:
        change = self._changes[step]
        if change < MIN_CHANGE:
            return False
        sides = self._rivals(step)
        prominence = _prominence(self._changes, step, sides)
        if prominence < MIN_PROMINENCE:
            return self._borders_on_turmoil(step, sides)
        if self._mismatch(step) < UNRELATED:
            # A jump cut keeps much of the scene, so only a step out of near stillness counts.
            jumps = prominence >= JUMP_PROMINENCE and change >= JUMP_CHANGE
            return jumps and self._mismatch(step) >= JUMP_MISMATCH
        if prominence >= SHARP_PROMINENCE:
            return True
        # Amid fast motion every step is large. But motion keeps the colours, and can be followed.
        if (
            self._palette_changes[step] >= PALETTE_CHANGE
            and _prominence(self._palette_changes, step, sides) >= PALETTE_PROMINENCE
        ):
            return True
        largest = (max(side, key=self._changes.__getitem__) for side in sides)
        if all(self._mismatch(step) - self._mismatch(r) >= MISMATCH_MARGIN for r in largest):
            return True
        return self._borders_on_turmoil(step, sides)

    def _borders_on_turmoil(self, step: int, sides: list[range]) -> bool:
        """Whether a calm shot gives way at once to a wholly different, wild one, or the reverse."""
        return (
            self._palette_changes[step] >= PALETTE_CHANGE
            and any(_prominence(self._changes, step, [side]) >= JUMP_PROMINENCE for side in sides)
            and self._mismatch(step) >= ONE_SIDED_MISMATCH
        )

    def _rivals(self, step: int) -> list[range]:
        """The steps just before this one and those just after: at least one each, if any exist."""
        first = bisect_left(self._times, self._times[step] - RIVAL_SECONDS)
        stop = bisect_left(self._times, self._times[step + 1] + RIVAL_SECONDS) - 1
        before = range(max(0, min(first, step - 1)), step)
        after = range(step + 1, min(len(self._changes), max(stop, step + 2)))
        return [side for side in (before, after) if side]

    def _mismatch(self, step: int) -> float:
        return mismatch(self._frames[step], self._frames[step + 1])


def _prominence(changes: list[float], step: int, sides: list[range]) -> float:
    rival = max((changes[other] for side in sides for other in side), default=0)
    return changes[step] / (rival + NOISE_CHANGE)
