"""One frame, kept as YUV planes until someone asks for it at a size.

Resizing the planes and converting the small result costs a fraction of converting every frame.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from workers.arrays import Array
from workers.video.colours import ColourSystem
from workers.video.resizing import Resize, Size, halved, resize_quickly


class Region(NamedTuple):
    """A part of the displayed frame, in shares of its width and height."""

    left: float = 0
    top: float = 0
    right: float = 1
    bottom: float = 1


WHOLE = Region()


@dataclass(frozen=True)
class Picture:
    time: float
    planes: tuple[Array, ...]  # limited-range Y, U and V, as coded
    size: Size  # as displayed
    colours: ColourSystem
    quarter_turns: int = 0  # anticlockwise, from coded to displayed

    @classmethod
    def from_rgb(cls, rgb: Array, time: float = 0) -> Self:
        colours = ColourSystem()
        planes = tuple(cv2.split(colours.from_rgb(rgb)))
        return cls(time, planes, (rgb.shape[1], rgb.shape[0]), colours)

    def reduced(self, longest: int) -> Self:
        """An upright copy, halved for as long as it keeps at least `longest` pixels a side."""
        planes = self.planes
        while max(planes[0].shape) >= 2 * longest:
            planes = tuple(halved(plane) for plane in planes)
        upright = tuple(np.ascontiguousarray(np.rot90(p, self.quarter_turns)) for p in planes)
        return replace(self, planes=upright, quarter_turns=0)

    def extent(self, region: Region = WHOLE) -> tuple[float, float]:
        width, height = self.size
        return width * (region.right - region.left), height * (region.bottom - region.top)

    def fit(self, longest: int, region: Region = WHOLE, *, enlarge: bool = False) -> Size:
        """The size of `region` in its true shape, within `longest` pixels a side."""
        width, height = self.extent(region)
        scale = longest / max(width, height, 1 if enlarge else longest)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def luma(self, size: Size, region: Region = WHOLE) -> Array:
        return resize_quickly(self._cropped(self.planes[0], region), size)

    def rgb(self, size: Size, region: Region = WHOLE, resize: Resize = resize_quickly) -> Array:
        planes = [resize(self._cropped(plane, region), size) for plane in self.planes]
        return self.colours.to_rgb(cv2.merge(planes))

    def _cropped(self, plane: Array, region: Region) -> Array:
        plane = np.rot90(plane, self.quarter_turns)
        height, width = plane.shape
        left, top = int(region.left * width + 0.01), int(region.top * height + 0.01)
        right, bottom = round(region.right * width), round(region.bottom * height)
        return plane[top : max(bottom, top + 1), left : max(right, left + 1)]
