"""A copy of a picture with its faces framed and named."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from schemas.findings import Appearance, Face
from workers.arrays import Array

_NAMED, _UNKNOWN, _INK = "#f5b84b", "#9ba1af", "#17130a"
_SMALLEST_LETTERS, _LETTERS_ACROSS = 11, 55


def annotated(rgb: Array, faces: Iterable[Face]) -> Array:
    """Later faces are drawn over earlier ones."""
    image = Image.fromarray(rgb)
    pen, size = ImageDraw.Draw(image), max(max(image.size) // _LETTERS_ACROSS, _SMALLEST_LETTERS)
    for face in faces:
        left, top, right, bottom = np.multiply(face.box, 2 * image.size).tolist()
        colour = _NAMED if isinstance(face, Appearance) else _UNKNOWN
        pen.rectangle((left, top, right, bottom), outline=colour, width=size // 6)
        if isinstance(face, Appearance):
            label = face.name if face.confirmed else f"{face.name} {face.score:.0%}"
            tag = _tag(label, ImageFont.truetype(_font_for(face.name), size))
            x, y = min(left, image.width - tag.width), min(bottom, image.height - tag.height)
            image.paste(tag, (max(int(x), 0), max(int(y), 0)))
    return np.asarray(image)


def _tag(label: str, font: ImageFont.FreeTypeFont) -> Image.Image:
    height = sum(font.getmetrics())
    tag = Image.new("RGB", (round(font.getlength(label) + height / 2), height), _NAMED)
    ImageDraw.Draw(tag).text((height / 4, 0), label, _INK, font)
    return tag


@lru_cache
def _font_for(name: str) -> Path:
    """One of the system's that has the name's letters, or else matplotlib's copy of DejaVu."""
    if not name.isascii():
        pattern = "sans:charset=" + " ".join(f"{ord(letter):x}" for letter in name)
        with suppress(OSError):  # there is no fontconfig
            asked = ["fc-match", "--format=%{file}", f"{pattern}:scalable=true"]
            if found := subprocess.run(asked, capture_output=True, text=True).stdout:
                return Path(found)
    package = find_spec("matplotlib")  # importing it takes far longer than the drawing
    assert package is not None
    return Path(package.origin or "").parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
