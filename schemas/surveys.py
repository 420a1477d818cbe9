"""A blind comparison of two versions' recommendations."""

from typing import Literal

from pydantic import BaseModel

Choice = Literal["left", "right", "tie"]


class Pick(BaseModel):
    id: int
    title: str


class Question(BaseModel):
    """Nothing in it tells which version is on which side."""

    id: int
    trailer: Pick
    left: list[Pick]
    right: list[Pick]


class Tally(BaseModel):
    first: int  # the older version
    second: int
    first_wins: int
    second_wins: int
    ties: int
    share: float  # the first's, of the answers that are not ties; a half while there are none
    interval: tuple[float, float]  # Wilson's, at 95%
    verdict: str
