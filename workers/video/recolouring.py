"""Moving a whole video to another colour system. Tone mapping is slow, and colours recur."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from workers.arrays import Array
from workers.video.colours import ColourSystem


class Recolouring:
    """Converts each colour when it first appears, and from then on looks it up."""

    def __init__(self, target: ColourSystem) -> None:
        self.target = target
        # Zero is free to mean unknown, as luma starts at 16.
        self._tables: dict[ColourSystem, Array] = defaultdict(lambda: np.zeros(2**24, "<u4"))

    def __call__(self, planes: Sequence[Array], source: ColourSystem) -> list[Array]:
        """Y, U and V, all of one size."""
        table, codes = self._tables[source], _packed(planes)
        if (new := codes[table.take(codes) == 0][None]).size:
            rgb = source.to_rgb(cv2.merge(_unpacked(new)))
            table[new] = _packed(cv2.split(self.target.from_rgb(rgb)))
        return _unpacked(table.take(codes))


def _packed(planes: Sequence[Array]) -> Array:
    return cv2.merge([*planes, np.zeros_like(planes[0])]).view("<u4")[..., 0]


def _unpacked(codes: Array) -> list[Array]:
    return list(cv2.split(codes[..., None].view(np.uint8))[:3])
