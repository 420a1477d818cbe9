"""Resizing one plane of a picture."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from workers.arrays import Array

Size = tuple[int, int]  # width, height
Resize = Callable[[Array, Size], Array]


def halved(plane: Array) -> Array:
    height, width = (max(1, side // 2) for side in plane.shape[:2])
    return cv2.resize(plane[: 2 * height, : 2 * width], (width, height), None, 0, 0, cv2.INTER_AREA)


def resize_quickly(plane: Array, size: Size) -> Array:
    # Halving has a fast path in OpenCV, and leaves the last, linear step little to alias.
    while plane.shape[1] >= 2 * size[0] and plane.shape[0] >= 2 * size[1]:
        plane = halved(plane)
    return cv2.resize(plane, size)


def resize_smoothly(plane: Array, size: Size) -> Array:
    """With the filter of X-CLIP's own preprocessing. It notices even a little aliasing."""
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))
