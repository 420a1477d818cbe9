"""How far two frames differ once motion and lighting are allowed for."""

import cv2
import numpy as np
from cv2.typing import MatLike

from workers.video.shots.frames import THUMBNAIL_SIZE, Frame, without_bars

UNRELATED = 0.55  # a mismatch above this is two different scenes

STANDARD_CONTRAST = 48.0
NOISE_CONTRAST = 2.0  # keeps the noise of a nearly blank frame from being stretched into a picture
NEIGHBOURHOOD = (7, 7)
FLAT_ENERGY = 60.0  # a neighbourhood with less texture than this has little say
FLOW_REACH = 3.0  # pixels; a longer move of the whole picture is undone before measuring flow
MAX_PAN = 1 / 3  # of the picture; a smaller overlap could match by chance
CLEAR_MATCH = 0.15  # not worth a second try
FLOW_STRIDE = 6
FLOW_ITERATIONS = 8

_WIDTH, _HEIGHT = THUMBNAIL_SIZE
_GRID = np.dstack(np.meshgrid(np.arange(_WIDTH), np.arange(_HEIGHT))).astype(np.float32)
_TAPER = cv2.createHanningWindow(THUMBNAIL_SIZE, cv2.CV_32F)


def mismatch(earlier: Frame, later: Frame) -> float:
    """Near 0 for two views of one scene, and about 0.85 for unrelated pictures."""
    if later.time not in earlier.mismatches:
        earlier.mismatches[later.time] = _compare(earlier, later)
    return earlier.mismatches[later.time]


def _compare(earlier: Frame, later: Frame) -> float:
    bars = min(earlier.bars[0], later.bars[0]), min(earlier.bars[1], later.bars[1])
    target, moved = (_standardise(without_bars(frame.luma, bars)) for frame in (earlier, later))
    in_place = _texture_difference(target, _align(moved, target))
    if in_place < CLEAR_MATCH:
        return in_place
    rows, columns = _pan(target, moved)
    too_far = max(abs(rows) / _HEIGHT, abs(columns) / _WIDTH) > MAX_PAN
    if too_far or max(abs(rows), abs(columns)) < FLOW_REACH:
        return in_place
    target, moved = _overlap(target, -rows, -columns), _overlap(moved, rows, columns)
    return min(in_place, _texture_difference(target, _align(moved, target)))


def _pan(target: MatLike, moved: MatLike) -> tuple[int, int]:
    """How many rows down and columns right the whole picture has moved."""
    first, second = (_TAPER * (p - p.mean()).astype(np.float32) for p in (target, moved))
    (columns, rows), _ = cv2.phaseCorrelate(first, second)
    return round(rows), round(columns)


def _overlap(picture: MatLike, rows: int, columns: int) -> MatLike:
    """The part of a moved picture that was in view before the move."""
    down = slice(max(rows, 0), _HEIGHT + min(rows, 0))
    across = slice(max(columns, 0), _WIDTH + min(columns, 0))
    return cv2.resize(picture[down, across], THUMBNAIL_SIZE)


def _standardise(picture: MatLike) -> MatLike:
    brightness, contrast = (float(value[0, 0]) for value in cv2.meanStdDev(picture))
    gain = STANDARD_CONTRAST / (contrast + NOISE_CONTRAST)
    picture = cv2.addWeighted(picture, gain, picture, 0, 128 - gain * brightness)
    return cv2.resize(picture, THUMBNAIL_SIZE)


def _align(moved: MatLike, target: MatLike) -> MatLike:
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(0)
    estimator.setPatchStride(FLOW_STRIDE)
    estimator.setGradientDescentIterations(FLOW_ITERATIONS)
    flow = estimator.calc(target, moved, None)  # type: ignore[call-overload]  # None is allowed
    return cv2.remap(moved, _GRID + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _texture_difference(first: MatLike, second: MatLike) -> float:
    """One minus the local correlation, averaged over the places that have any texture."""
    a, b = (p - cv2.boxFilter(p, cv2.CV_32F, NEIGHBOURHOOD) for p in (first, second))
    energy = cv2.blur(a * a + b * b, NEIGHBOURHOOD)
    difference = cv2.blur((a - b) ** 2, NEIGHBOURHOOD)
    weight = 1 / (energy + FLAT_ENERGY)
    return float((difference * weight).sum() / ((energy * weight).sum() + 1))
