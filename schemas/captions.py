"""Captions: the team's own, and those that Matinee writes."""

import re
from typing import Annotated

from pydantic import BaseModel, Field

from schemas.errors import BadInputError
from schemas.records import Refusal, storable

LONGEST_CAPTION = 500
MOST_PICTURES = 20_000  # that a training learns from

# Controls, and the noncharacters that stand for slots.
_UNPRINTABLE = re.compile("[\x01-\x08\x0e-\x1b\x7f\ufdd0-\ufdef]")


class Taught(BaseModel):
    """A picture or a shot that the team has captioned."""

    id: int
    source: str
    trailer_id: int | None
    captions: list[str]
    slotted: list[str]  # with {people} for the names that were found


class Look(BaseModel):
    """Where the captioner looked for one word."""

    word: str
    weights: Annotated[list[list[float]], Field(description="Over the keyframe, up to 1")]


class CaptionsImport(BaseModel):
    pictures: int
    captions: int
    with_names: int
    refused: int
    refusals: list[Refusal]  # the first few


def clean(caption: str) -> str:
    """One line of storable text."""
    line = " ".join(_UNPRINTABLE.sub("", storable(caption)).split())
    if not line:
        raise BadInputError("The caption is empty.")
    if len(line) > LONGEST_CAPTION:
        raise BadInputError(f"The caption is longer than {LONGEST_CAPTION} characters.")
    return line
