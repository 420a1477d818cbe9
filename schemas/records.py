"""The records that go into Matinee and come out of it. Their fields are the public JSON."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypedDict

from pydantic import AfterValidator, BaseModel, Field, field_validator

from schemas.errors import BadInputError
from schemas.findings import Analysis, CastMember, Figure, Genre, Kind
from schemas.pipeline import StageState, State

YEARS = range(1870, 2201)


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
    tags: list[Text] | None = None
    available_from: date | None = None  # both days count, and they are UTC's
    available_until: date | None = None

    def check_dates(self) -> None:
        first, last = self.available_from, self.available_until
        if first and last and first > last:
            raise BadInputError(f"The film cannot be available from {first} but only until {last}.")


_Names = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)]


class Correction(BaseModel, extra="forbid"):
    """A field that is left out stays as it is. Null, or anything empty, clears it."""

    title: Annotated[str, Field(max_length=500)] | None = None
    year: Annotated[int, Field(ge=YEARS[0], le=YEARS[-1])] | None = None
    synopsis: Annotated[str, Field(max_length=20_000)] | None = None
    genres: _Names | None = None
    tags: _Names | None = None
    available_from: date | None = None
    available_until: date | None = None

    @field_validator("title")
    @classmethod
    def _filled(cls, title: str | None) -> str:
        if not (title := storable(title or "").strip()):
            raise ValueError("a title cannot be empty")
        return title

    @field_validator("synopsis")
    @classmethod
    def _trimmed(cls, synopsis: str | None) -> str | None:
        return storable(synopsis or "").strip() or None

    @field_validator("genres", "tags")
    @classmethod
    def _distinct(cls, names: list[str] | None) -> list[str] | None:
        trimmed = (storable(name).strip() for name in names or [])
        return list(dict.fromkeys(filter(None, trimmed))) or None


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
    tags: list[str] = Field(default_factory=list)
    available_from: date | None = None
    available_until: date | None = None
    predicted_genres: list[Genre] = Field(default_factory=list)


class StageProgress(BaseModel):
    name: str
    state: StageState
    attempts: int
    error: str | None
    version: str | None
    seconds: Figure | None


class TrailerDetails(Analysis, Trailer):
    id: int
    stages: list[StageProgress]
    cast: list[CastMember] = Field(default_factory=list)  # longest on screen first


class Match(BaseModel):
    id: int
    external_id: str | None
    title: str
    score: Figure
    model: int


class TopList(BaseModel):
    """A film, by its newest trailer, and the films that are most like it."""

    id: int
    external_id: str | None
    title: str
    model: int
    similar: list[Match]


class Names(TypedDict):
    id: int
    external_id: str | None
    title: str


class Encoded(NamedTuple):
    """A trailer as one version of the model has it."""

    names: Names
    film_id: int
    kind: Kind
    is_offered: bool  # whether it may be recommended
    query: bytes  # big-endian halves
    item: bytes


class Detector(BaseModel, frozen=True):
    """The object detector of an installation."""

    name: str
    family: Literal["ultralytics", "transformers"]
    revision: str  # a hub commit, or the SHA-256 of the weights
