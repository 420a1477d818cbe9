"""Finding the black bars around a shot's picture. Trailers change shape from shot to shot."""

from collections.abc import Sequence

import cv2
import numpy as np

from workers.arrays import Array
from workers.video.colours import BLACK_LUMA
from workers.video.picture import Picture, Region

_PROBE_SIDE = 320
_LIT_LUMA = BLACK_LUMA + 8
_MOST_LIT_IN_BAR = 0.25  # of a line: room for a logo or a subtitle
_LEAST_LIT_AT_EDGE = 0.5
_EDGE_LINES = 5  # heavy compression smears the edge over a block
_WIDEST, _NARROWEST = 2.8, 0.55  # shapes of a picture: Ultra Panavision, and an upright phone
_BLACK_SHARE = 0.9995


def lit_pixels(pictures: Sequence[Picture]) -> Array:
    """A small map of where any of the pictures is not black."""
    size = pictures[0].fit(_PROBE_SIDE)
    brightest = np.max([picture.luma(size) for picture in pictures], axis=0)
    return np.asarray(brightest > _LIT_LUMA)


def is_black(lit: Array) -> bool:
    return bool(cv2.countNonZero(lit.view(np.uint8)) <= (1 - _BLACK_SHARE) * lit.size)


def inside_bars(lit: Array, before: Region) -> Region:
    """The picture within its bars. A dark shot hides their edge, and keeps those of `before`."""
    height, width = lit.shape
    top = _bar(lit, before.top, (1 - width / _WIDEST / height) / 2)
    rows = lit[round(top * height) : height - round(top * height)]
    left = _bar(rows.T, before.left, (1 - len(rows) * _NARROWEST / width) / 2)
    return Region(left, top, 1 - left, 1 - top)


def _bar(lines: Array, before: float, thickest: float) -> float:
    """The share of `lines` that is bar, at each end."""
    lit = lines.mean(axis=1)
    # Bars are symmetrical, so take both ends together.
    folded = np.maximum(lit, lit[::-1])[: (len(lit) + 1) // 2]
    picture = np.flatnonzero(folded > _MOST_LIT_IN_BAR)
    depth = int(picture[0]) if picture.size else len(folded)
    if depth == 0:
        return 0
    # A bar is black up to a straight edge, where a dark sky would only fade.
    rise = folded[depth : depth + _EDGE_LINES] - folded[max(depth - 2, 0)]
    edge = np.flatnonzero(rise >= _LEAST_LIT_AT_EDGE)
    if edge.size and depth <= thickest * len(lit):
        return (depth + int(edge[0]) + 1) / len(lit)  # the line at the edge is part bar
    return before if before * len(lit) <= depth + 2 else 0
