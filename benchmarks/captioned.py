"""Generated pictures, with captions that depend on their shapes' kind, colour, count and place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from workers.arrays import Array
from workers.captions.languages import ENGLISH
from workers.captions.words import capitalised

CAST = ("Tom Hanks", "Penélope Cruz", "Viola Davis", "Keanu Reeves")

_WIDTH, _HEIGHT = 320, 240
COLOURS = {
    "red": (215, 40, 40),
    "green": (40, 170, 60),
    "blue": (45, 80, 225),
    "yellow": (235, 215, 40),
}
KINDS = {"circle": 40, "square": 4, "triangle": 3}  # by their corners
_PLACES = {
    "on the left": (0.17, 0.5),
    "on the right": (0.83, 0.5),
    "at the top": (0.5, 0.17),
    "at the bottom": (0.5, 0.83),
}
_COUNTS = ("one", "two", "three")
_SPACING = 62


@dataclass(frozen=True)
class Captioned:
    rgb: Array
    caption: str  # names people of `CAST` where the picture has a figure in its middle
    box: tuple[float, float, float, float]  # around the shapes, as shares of the picture


def pictures(count: int, seed: int = 0) -> Iterator[Captioned]:
    random = np.random.default_rng(seed)
    return (_picture(random) for _ in range(count))


def _picture(random: np.random.Generator) -> Captioned:
    colour, kind, place = (str(random.choice(list(each))) for each in (COLOURS, KINDS, _PLACES))
    count = int(random.integers(len(_COUNTS))) + 1
    ground = random.integers(70, 170) + random.normal(0, 6, (_HEIGHT, _WIDTH, 3))
    image = Image.fromarray(ground.clip(0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(image)

    along = (0, 1) if _PLACES[place][1] == 0.5 else (1, 0)
    centres = np.outer(np.arange(count) - (count - 1) / 2, along) * _SPACING
    centres += np.multiply(_PLACES[place], (_WIDTH, _HEIGHT)) + random.uniform(-10, 10, 2)
    radius = random.uniform(22, 29)
    fill = tuple(np.add(COLOURS[colour], random.integers(-20, 20, 3)).tolist())
    for x, y in centres:
        draw.regular_polygon((x, y, radius), KINDS[kind], random.uniform(-12, 12), fill)

    shapes = f"{_COUNTS[count - 1]} {colour} {kind}{'s' * (count > 1)}"
    if random.random() < 0.5:
        names = random.choice(CAST, random.integers(1, 3), replace=False).tolist()
        _draw_figure(draw, (random.uniform(-8, 8, 2) + np.divide((_WIDTH, _HEIGHT), 2)).tolist())
        caption = f"{ENGLISH.listed(names)} posed with {shapes} {place}."
    else:
        caption = capitalised(f"{shapes} {place}.")
    corners = np.array([centres.min(axis=0) - radius, centres.max(axis=0) + radius])
    left, top, right, bottom = (corners / (_WIDTH, _HEIGHT)).ravel().tolist()
    return Captioned(np.asarray(image), caption, (left, top, right, bottom))


def _draw_figure(draw: ImageDraw.ImageDraw, middle: Sequence[float]) -> None:
    x, y = middle
    draw.rounded_rectangle((x - 20, y - 6, x + 20, y + 34), 10, "black")
    draw.circle((x, y - 20), 14, "bisque")
