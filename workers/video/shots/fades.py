"""Fades: the picture's contrast drains away to a blank frame, or grows out of one."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import inf

from workers.video.shots.flashes import Flash
from workers.video.shots.frames import Frame
from workers.video.shots.transition import Transition

MAX_HOLD_SECONDS = 1.0  # a longer blank is a shot of its own
MAX_RAMP_SECONDS = 2.0
SLOPE_SECONDS = 0.1  # slopes are measured over this long, to see past repeated frames
MIN_SLOPE_SHARE = 0.3  # a ramp ends where its slope falls below this share of its mean so far
MIN_SLOPE = 2.0  # contrast a second
FAINT_CONTRAST = 6.0
MAX_BLINK_SECONDS = 0.6


def find_fades(frames: Sequence[Frame], cuts: Sequence[Transition]) -> Iterator[Transition]:
    """Yields the ways into and out of blank frames, except for flashes.

    A fade that is under way at either end of `frames` reaches to infinity on that side: it opens
    or closes the video, or else its other half has yet to arrive.
    """
    cut_times = {cut.start for cut in cuts}
    for first, last in _blank_runs(frames):
        opens, closes = first == 0, last == len(frames) - 1
        before = first - _ramp_length(frames[first::-1], cut_times)
        after = last + _ramp_length(frames[last:], cut_times)
        held_until = frames[last if closes else last + 1].time
        if held_until - frames[first].time >= MAX_HOLD_SECONDS:
            if not opens:
                yield _between(frames[before + 1], frames[first])
            if not closes:
                yield _between(frames[last + 1], frames[after])
        elif opens or closes:
            start = -inf if opens else frames[before + 1].time
            yield Transition(start, inf if closes else frames[after].time, "fade")
        elif not _is_blink(frames[before : after + 1]):
            yield _between(frames[before + 1], frames[after])


def _blank_runs(frames: Sequence[Frame]) -> Iterator[tuple[int, int]]:
    for blank, run in groupby(range(len(frames)), key=lambda index: frames[index].blank):
        if blank:
            indices = list(run)
            yield indices[0], indices[-1]


def _ramp_length(outwards: Sequence[Frame], cut_times: set[float]) -> int:
    """Counts the steps from a blank frame, the first one given, to the full picture."""
    blank = outwards[0]
    for steps in range(1, len(outwards) - 1):
        frame, following = outwards[steps], outwards[steps + 1]
        # The faintest frames of a ramp are mostly noise, which can pass for a cut.
        if frame.contrast > FAINT_CONTRAST and max(frame.time, following.time) in cut_times:
            return steps
        elapsed = abs(frame.time - blank.time)
        ahead = next(
            (f for f in outwards[steps + 1 :] if abs(f.time - frame.time) >= SLOPE_SECONDS),
            outwards[-1],
        )
        slope = (ahead.contrast - frame.contrast) / abs(ahead.time - frame.time)
        mean_slope = (frame.contrast - blank.contrast) / elapsed
        if slope < max(MIN_SLOPE, MIN_SLOPE_SHARE * mean_slope) or elapsed >= MAX_RAMP_SECONDS:
            return steps
    return len(outwards) - 1


def _is_blink(frames: Sequence[Frame]) -> bool:
    """Whether the blank is a flash, or interrupts a scene only for a moment."""
    blink = Flash(frames[0], frames[1:-1], frames[-1])
    if blink.is_brief and all(frame.blank for frame in blink.lit):
        return True
    return blink.after.time - blink.before.time <= MAX_BLINK_SECONDS and not blink.changes_scene


def _between(first: Frame, last: Frame) -> Transition:
    return Transition(first.time, last.time, "cut" if first is last else "fade")
