"""Flashes: a few frames that are blank or brighter than those around them, and not a shot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workers.video.shots.frames import Frame, difference
from workers.video.shots.mismatch import UNRELATED, mismatch

FLASH_SECONDS = 0.2
FLASH_FRAMES = 4  # these last longer than FLASH_SECONDS at a low frame rate...
SLOW_FLASH_SECONDS = 0.45  # ...though never longer than this
MIN_BRIGHTENING = 10.0
SUDDEN_BRIGHTENING = 30.0
WASHED_OUT_LUMA = 200.0
SAME_PALETTE = 0.12  # as a share of the contrast


@dataclass(frozen=True)
class Flash:
    before: Frame
    lit: Sequence[Frame]
    after: Frame

    @property
    def is_brief(self) -> bool:
        limit = SLOW_FLASH_SECONDS if len(self.lit) <= FLASH_FRAMES else FLASH_SECONDS
        return self.after.time - self.lit[0].time <= limit

    @property
    def changes_scene(self) -> bool:
        """Fast motion under a flash cannot be followed, but it leaves the colours as they were."""
        tolerance = SAME_PALETTE * max(self.before.contrast, self.after.contrast)
        recoloured = difference(self.before.palette, self.after.palette) > tolerance
        return recoloured and mismatch(self.before, self.after) >= UNRELATED


def find_flashes(frames: Sequence[Frame]) -> Iterator[Flash]:
    index = 0
    while index < len(frames):
        if flash := _flash_after(frames, index):
            yield flash
            index += len(flash.lit)
        index += 1


def _flash_after(frames: Sequence[Frame], index: int) -> Flash | None:
    """Returns the longest candidate, since a flash may die away in steps."""
    before, longest = frames[index], None
    for end in range(index + 2, len(frames)):
        if before.blank or not _outshines(frames[end - 1], before):
            break
        flash = Flash(before, frames[index + 1 : end], frames[end])
        if not flash.is_brief:
            break
        over = not flash.after.blank and _outshines(flash.lit[-1], flash.after)
        if over and _is_only_light(flash):
            longest = flash
    return longest


def _outshines(frame: Frame, other: Frame) -> bool:
    return frame.blank or frame.brightness > other.brightness + MIN_BRIGHTENING


def _is_only_light(flash: Flash) -> bool:
    """Tells a flash from a short bright shot, and from something bright passing the camera."""
    if any(frame.blank or frame.brightness > WASHED_OUT_LUMA for frame in flash.lit):
        return True
    if not flash.changes_scene:
        return True
    onset = flash.lit[0]
    sudden = onset.brightness - flash.before.brightness >= SUDDEN_BRIGHTENING
    return sudden and mismatch(flash.before, onset) < UNRELATED
