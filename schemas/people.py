"""The team's own collection of people, and where their faces are seen."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from schemas.findings import Box
from schemas.moments import Moment
from schemas.records import Refusal, storable


def tidy(name: str) -> str:
    return " ".join(storable(name).split())


def _filled(name: str) -> str:
    if not name:
        raise ValueError("a name cannot be empty")
    return name


Name = Annotated[str, Field(max_length=200), AfterValidator(tidy), AfterValidator(_filled)]


class Introduction(BaseModel, extra="forbid"):
    """Of someone who is known already, it replaces what it gives and leaves the rest."""

    name: Name
    description: Annotated[str, Field(max_length=2000), AfterValidator(storable)] | None = None
    aliases: Annotated[list[Name], Field(max_length=100)] | None = None


class Person(BaseModel):
    id: int
    name: str
    description: str | None
    aliases: list[str]
    photos: list[int]  # their ids
    trailers: int  # how many they are seen in


class Enrolment(BaseModel):
    name: str
    person: Person | None  # None if they are new, and every photo was refused
    refused: list[Refusal]


class Sighting(Moment):
    """A face of a person, somewhere in the catalogue."""

    face: int
    confirmed: bool


class PersonDetails(Person):
    sightings: list[Sighting]


class FaceModel(BaseModel, frozen=True):
    """What made the collection's vectors."""

    name: str  # the family, and a digest of its files
    folder: str | None  # where they were found; None for the hub


class SeenFace(NamedTuple):
    """One that a search of a trailer's pictures found."""

    shot: int
    starts_at: float  # the shot
    ends_at: float
    time: float
    box: Box
    vector: bytes | None  # None if it is too small


class Candidate(NamedTuple):
    """A stored face, with what editors have said of it."""

    id: int
    picture: tuple[int, int]  # its trailer and shot
    vector: bytes | None
    confirmed_as: int | None = None
    rejected: Sequence[int] = ()


class Naming(NamedTuple):
    person_id: int
    score: float
