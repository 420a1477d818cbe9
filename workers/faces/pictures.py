"""Pictures on their way to and from the face models. All are RGB."""

from pathlib import Path

import cv2
import numpy as np

from schemas.errors import BadInputError
from schemas.findings import Box
from workers.arrays import Array
from workers.video.resizing import resize_quickly
from workers.video.still import read_pixels

_JPEG_QUALITY = 92
_AROUND_FACE = 1.6


def read(file: Path, longest: int) -> Array:
    """Within `longest` pixels a side."""
    if (rgb := read_pixels(file)) is None:
        raise BadInputError("It is not a still image.")
    return scaled(rgb, scale) if (scale := longest / max(rgb.shape[:2])) < 1 else rgb


def scaled(rgb: Array, scale: float) -> Array:
    height, width = (max(round(side * scale), 1) for side in rgb.shape[:2])
    return resize_quickly(rgb, (width, height))


def to_jpeg(rgb: Array) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def from_jpeg(jpeg: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def close_up(rgb: Array, box: Box) -> Array:
    corners = np.reshape(box, (2, 2)) * rgb.shape[1::-1]
    middle, reach = corners.mean(axis=0), max(*np.ptp(corners, axis=0), 2) * _AROUND_FACE / 2
    (left, top), (right, bottom) = np.maximum([middle - reach, middle + reach], 0).astype(int)
    return rgb[top:bottom, left:right]
