"""The catalogue as points on a plane, where near means alike."""

from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel, Field

from schemas.playback import Readiness

MOST_POINTS = 10_000  # a larger catalogue is sampled
MOST_GROUPS = 12
CLUSTER_COUNTS = range(2, MOST_GROUPS + 1)


class Projection(StrEnum):
    PCA = "pca"
    TSNE = "tsne"


class Colouring(StrEnum):
    GENRE = "genre"
    KMEANS = "kmeans"
    HIERARCHICAL = "hierarchical"
    GAUSSIAN = "gaussian"


# A map is clustered in all these ways at once, so that a change of colours needs no wait.
CLUSTERINGS: list[tuple[Colouring, int]] = [
    (method, count) for method in Colouring if method != Colouring.GENRE for count in CLUSTER_COUNTS
]


class Group(BaseModel):
    name: str
    count: int


@dataclass(slots=True)  # thousands are made for each answer, and a model is slow to make
class Point:
    id: int
    title: str
    x: float  # in 0-1, and on the same scale as y
    y: float
    group: int  # an index into the map's groups


class Map(BaseModel):
    state: Readiness
    error: str | None = None  # of a ready map: why no newer one could be made
    version: int | None = None  # of the model that it was drawn from
    total: int = 0  # trailers that the served model knows, whether or not they are drawn
    is_stale: bool = False
    groups: list[Group] = Field(default_factory=list)
    points: list[Point] = Field(default_factory=list)
