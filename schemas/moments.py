"""What a search finds, and why one trailer is recommended for another."""

from pydantic import BaseModel

from schemas.findings import Figure


class Moment(BaseModel):
    id: int  # the trailer's
    title: str
    shot: int  # counts from 0
    start: Figure
    end: Figure
    score: Figure


class ShotPair(BaseModel):
    own_shot: int
    own_start: Figure
    other_shot: int
    other_start: Figure
    score: Figure


class Reasons(BaseModel):
    """What two trailers share. Any of it may be missing."""

    shots: list[ShotPair] = []
    colours: list[str] = []  # as #rrggbb
    look: str | None = None
    pace: str | None = None
    objects: list[str] = []
    actions: list[str] = []
