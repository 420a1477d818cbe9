"""The records that go into Matinee and come out of it. Their fields are the public JSON."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from schemas.findings import Analysis, Figure, Genre, Kind
from schemas.pipeline import StageState, State


def storable(text: str) -> str:
    """Drop what Postgres refuses: NUL, and the undecodable bytes of a file's name."""
    return text.replace("\0", "").encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(storable)]


class Film(BaseModel):
    """What a team says about a film. None means that they said nothing."""

    external_id: Text | None = None
    year: int | None = None
    genres: list[Text] | None = None
    synopsis: Text | None = None


class Entry(BaseModel):
    """One thing to add: a link or a file."""

    location: str | Path
    title: Text | None = None
    film: Film = Film()


class Refusal(BaseModel):
    """Something that could not be added, and why."""

    source: Text
    reason: Text


class Trailer(BaseModel):
    id: int | None  # None for a refusal
    external_id: str | None = None
    source: str
    title: str
    kind: Kind | None = None
    state: State
    error: str | None = None
    retry_at: datetime | None = None  # when a failure that may pass is tried again unasked
    year: int | None = None
    genres: list[str] = Field(default_factory=list)
    synopsis: str | None = None
    predicted_genres: list[Genre] = Field(default_factory=list)


class StageProgress(BaseModel):
    name: str
    state: StageState
    attempts: int
    error: str | None
    version: str | None
    seconds: Figure | None


class TrailerDetails(Analysis, Trailer):
    stages: list[StageProgress]


class Match(BaseModel):
    id: int
    external_id: str | None
    title: str
    score: Figure
    model: int


class Detector(BaseModel, frozen=True):
    """The object detector of an installation."""

    name: str
    family: Literal["ultralytics", "transformers"]
    revision: str  # a hub commit, or the SHA-256 of the weights
