"""Thumbnails, and the measurements that are cheap enough to take of every one."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

THUMBNAIL_SIZE = (64, 36)  # width, height
OVERSAMPLING = 4
LAYOUT_SIZE = (32, 18)

BAR_LUMA = 20  # video black is 16
MAX_BAR_ROWS = 9  # a 2.39:1 picture in a 4:3 frame
MAX_BAR_COLUMNS = 22  # an upright phone picture in a 16:9 frame
LOGO_ROWS = 7  # a channel logo near the top or bottom stays lit through a fade
BLANK_CONTRAST = 2.0
BLANK_RANGE = 24  # a small title barely adds to a frame's contrast, but does widen its range


def thumbnail(y: Pixels, u: Pixels, v: Pixels) -> Pixels:
    """Shrinks the planes of a limited-range YUV frame into one array: 3 x height x width."""
    width, height = THUMBNAIL_SIZE
    # Averaging every pixel is slow and sampling one aliases, so average a grid of samples.
    grid = (width * OVERSAMPLING, height * OVERSAMPLING)
    planes = (cv2.resize(y, grid), *(cv2.resize(c, (width * 2, height * 2)) for c in (u, v)))
    return np.array([shrink(plane, THUMBNAIL_SIZE) for plane in planes])


def shrink(plane: cv2.typing.MatLike, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(plane, size, interpolation=cv2.INTER_AREA))


@dataclass(frozen=True, eq=False, slots=True)
class Frame:
    time: float
    luma: Pixels
    layout: Pixels  # the coarse colour picture, one row a plane
    palette: Pixels  # the same rows, sorted: which colours there are, wherever they lie
    bars: tuple[int, int]  # the rows and the columns of black on each side
    brightness: float
    contrast: float
    detail: float  # the energy of the edges
    blank: bool
    # Costly comparisons with later frames, by their time. Kept here, they go when the frame goes.
    mismatches: dict[float, float] = field(default_factory=dict)


def measure(time: float, thumbnail: Pixels) -> Frame:
    luma = thumbnail[0].copy()
    lit = luma > BAR_LUMA
    bars = _bar(lit.any(axis=1), MAX_BAR_ROWS), _bar(lit.any(axis=0), MAX_BAR_COLUMNS)
    centre = without_bars(luma, (max(bars[0], LOGO_ROWS), bars[1]))
    brightness, contrast = (float(value[0, 0]) for value in cv2.meanStdDev(centre))
    darkest, brightest, _, _ = cv2.minMaxLoc(centre)
    edges = cv2.Laplacian(centre, cv2.CV_16S)
    detail = cv2.norm(edges, cv2.NORM_L2SQR) / luma.size
    width, height = LAYOUT_SIZE
    layout = shrink(thumbnail.reshape(-1, luma.shape[1]), (width, 3 * height)).reshape(3, -1)
    palette = np.sort(layout, kind="stable")  # a radix sort, the fastest for bytes
    blank = contrast < BLANK_CONTRAST and brightest - darkest < BLANK_RANGE
    return Frame(time, luma, layout, palette, bars, brightness, contrast, detail, blank)


def difference(first: Pixels, second: Pixels) -> float:
    """The mean absolute difference, in 8-bit levels."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def without_bars(luma: Pixels, bars: tuple[int, int]) -> Pixels:
    rows, columns = bars
    return luma[rows : luma.shape[0] - rows, columns : luma.shape[1] - columns]


def _bar(lit: NDArray[np.bool_] | np.bool_, widest: int) -> int:
    """Counts the unlit lines at both ends, and the next one, which is part bar and part picture."""
    lines = np.asarray(lit).tobytes()
    unlit = min(lines.find(1), lines[::-1].find(1))
    return widest if unlit < 0 else min(unlit + 1, widest)
