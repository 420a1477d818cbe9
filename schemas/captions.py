"""Captions: the team's own, and those that Matinee writes."""

import re
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, Field

from schemas.errors import BadInputError

LONGEST_CAPTION = 500
MOST_PICTURES = 20_000  # that a training learns from

# Controls, and the noncharacters that stand for slots.
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f\ufdd0-\ufdef]")


class Author(StrEnum):
    EDITOR = "editor"
    HOUSE_STYLE = "house style"  # the captioner that learnt from the team's own
    COMPOSED = "composed"  # from the shot's people, objects and action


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


def clean(caption: str) -> str:
    """One line of storable text."""
    line = " ".join(_UNPRINTABLE.sub("", caption).encode(errors="replace").decode().split())
    if not line:
        raise BadInputError("The caption is empty.")
    if len(line) > LONGEST_CAPTION:
        raise BadInputError(f"The caption is longer than {LONGEST_CAPTION} characters.")
    return line
