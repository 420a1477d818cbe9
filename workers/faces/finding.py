"""The faces in a picture, and the one face in a headshot."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from schemas.errors import BadInputError
from schemas.findings import Box
from workers.arrays import Array
from workers.faces import pictures
from workers.faces.recogniser import Outline, Recogniser

SMALLEST_FACE = 40  # pixels across; a smaller one resembles too many people
VECTOR = np.dtype("<f4")  # how one is kept

_HEADSHOT_SIDE = 1024


class Found(NamedTuple):
    box: Box
    vector: bytes | None  # None for a face that is too small


def faces_in(rgb: Array, recogniser: Recogniser) -> list[Found]:
    def describe(face: Outline) -> Found:
        x1, y1, x2, y2 = np.clip(face.corners / np.tile(rgb.shape[1::-1], 2), 0, 1).tolist()
        return Found((x1, y1, x2, y2), _vector(rgb, face, recogniser) if _is_large(face) else None)

    return [describe(face) for face in recogniser.detect(rgb)]


def reduced_headshot(file: Path) -> bytes:
    """As a JPEG, with none of the file's metadata."""
    return pictures.to_jpeg(pictures.read(file, _HEADSHOT_SIDE))


def headshot_vector(jpeg: bytes, recogniser: Recogniser) -> bytes:
    rgb = pictures.from_jpeg(jpeg)
    if not (found := recogniser.detect(rgb)):
        raise BadInputError("No face was found in it. Use a sharp photo, taken from the front.")
    if not (large := list(filter(_is_large, found))):
        raise BadInputError("The face in it is too small. Use a closer photo, or crop this one.")
    if len(large) > 1:
        raise BadInputError(f"It shows {len(large)} faces. Crop it to the one that you mean.")
    return _vector(rgb, large[0], recogniser)


def _is_large(face: Outline) -> bool:
    return bool(min(face.corners[2:] - face.corners[:2]) >= SMALLEST_FACE)


def _vector(rgb: Array, face: Outline, recogniser: Recogniser) -> bytes:
    return recogniser.embed(rgb, face).astype(VECTOR).tobytes()
