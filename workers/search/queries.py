"""Turning a phrase or a picture into a vector to search with."""

import re
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from schemas.errors import BadInputError
from schemas.records import storable
from workers.analysis.analyser import Analyser
from workers.arrays import Array, unit
from workers.models import runner
from workers.models.xclip_text import RECIPE, XClipText
from workers.search.shots import ALIKE
from workers.video.spans import Span, SpanCutter
from workers.video.still import read_still

_LONGEST_TEXT = 2000  # characters; far more than the model reads
_ABOUT_A_CARD = re.compile(r"\b(titles?|logos?|credits|text|words?|lettering|rating)\b", re.I)
# A dim or vague shot is near every phrase. So a phrase counts by how much nearer it is than these.
_SAYING_NOTHING = (
    "",
    "a photo",
    "an image",
    "kjdfhg",
    "xqzt wvbn",
    "nothing",
    "8472",
    "random",
    "...",
)
_TEXT_FLOOR, _TEXT_PERFECT = 0.03, 0.15


class Sought(NamedTuple):
    vector: Array
    floor: float  # the least inner product with a shot's vector that counts as a match
    perfect: float  # one that is as good as any
    wants_cards: bool


class QueryReader:
    """Loads each model on first use and keeps it. Threads take turns at a model."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser  # the one that gives shots their vectors
        self._text_turn, self._picture_turn = Lock(), Lock()

    def text(self, text: str) -> Sought:
        phrase = " ".join(storable(text).split())[:_LONGEST_TEXT]
        if not phrase:
            raise BadInputError('Say what to look for, such as "car chase at night".')
        with self._text_turn:
            vector = self._encoder.read([phrase])[0] - self._blank
        return Sought(vector, _TEXT_FLOOR, _TEXT_PERFECT, bool(_ABOUT_A_CARD.search(phrase)))

    def picture(self, file: Path) -> Sought | None:
        """None for a black picture, which is like nothing."""
        with self._picture_turn:  # decoding too, which can take gigabytes
            if (span := _span_of(file)).is_black:
                return None
            features = self._analyser.analyse(self._analyser.sample(span))
        return like(features["vector"][0], is_card=bool(self._analyser.cards(features, 1)[0]))

    @cached_property
    def _encoder(self) -> XClipText:
        return XClipText(runner.load(RECIPE, self._analyser.setup.cache_folder))

    @cached_property
    def _blank(self) -> Array:
        return unit(self._encoder.read(_SAYING_NOTHING).mean(axis=0))


def like(vector: Array, *, is_card: bool) -> Sought:
    """What looks like the shot or picture that has this vector."""
    return Sought(vector, ALIKE, 1, is_card)


def _span_of(file: Path) -> Span:
    try:
        still = read_still(file)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise BadInputError(f"The picture cannot be read: {error.strerror}.") from error
    if still is None:
        raise BadInputError("This is not a still image. Give a picture, such as a JPEG or a PNG.")
    cutter = SpanCutter()
    cutter.hold(still)
    return next(cutter.finish(0))
