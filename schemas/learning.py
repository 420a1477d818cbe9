"""What a training reports, and what is known about each version of the model."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from schemas.findings import Figure
from schemas.pipeline import State


class Split(StrEnum):
    """From the least held out to the most."""

    TRAINING = "training"
    VALIDATION = "validation"
    GATE = "gate"


def least_held_out(splits: Iterable[Split | None]) -> Split | None:
    """The one for films that prove to be the same: what a model has seen cannot judge it."""
    return min(filter(None, splits), key=list(Split).index, default=None)


class Source(StrEnum):
    """Where labels come from."""

    VIEWINGS = "co-viewing"
    ATTENDANCE = "viewings"
    MARKS = "editors' marks"
    GENRES = "the team's genres"
    CAPTIONS = "the team's captions"
    PROMPTS = "text-prompt genres"  # a model's guesses: good to learn from, never to judge by


Measure = Annotated[float, AfterValidator(lambda value: float(f"{value:.4g}"))]
Measures = dict[str, Measure]


class Verdict(BaseModel):
    """The gate's decision on one part of a candidate."""

    passed: bool
    reason: str
    films: int  # gate films with the team's own labels; for captions, pictures
    scores: Measures = {}  # of the candidate, the served model and the yardsticks
    gain: tuple[Measure, Measure] | None = None  # over the served model, as a 95% interval
    coverage: Measures = {}  # the share of films that are in some top 10
    log_loss: Measures = {}  # of chances of attending


class PartReport(BaseModel):
    sources: list[Source]
    measure: str  # by which winners are chosen and the gate decides
    validation: dict[str, Measures]  # by recipe
    winners: list[str]  # of the last comparison
    weights: Measures  # each recipe's share in the candidate
    gate: Verdict


class Report(BaseModel):
    """It holds no times, so the same data and seed give the same report."""

    seed: int
    compared: bool = False
    compared_on: int = 0  # how many labelled trailers chose the winners
    films: dict[Split, int] = {}
    inputs: list[str] = []
    distance: str | None = None  # between embeddings
    # A part is None if there was nothing to learn it from.
    similarity: PartReport | None = None
    genres: PartReport | None = None
    audience: PartReport | None = None
    captions: PartReport | None = None
    refused_captions: str | None = None  # a digest of those from which no captioner passed
    thresholds: Measures = {}  # by genre
    curves: dict[str, list[Measure]] = {}  # each network's validation score, as it trained

    @property
    def parts(self) -> dict[str, PartReport]:
        return {name: part for name, part in self if isinstance(part, PartReport)}


class ModelVersion(BaseModel):
    version: int
    served: bool
    pinned: bool
    created_at: datetime
    reason: str  # why it was or was not promoted
    metrics: Report | None  # None if it is untrained


class Training(BaseModel):
    """One run of the cycle."""

    id: int
    state: State
    step: str | None
    progress: Figure  # from 0 to 1
    version: int | None
    promoted: bool
    reason: str | None
    metrics: Report | None = None
