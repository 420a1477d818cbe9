"""How an installation is doing."""

from typing import Literal

from pydantic import BaseModel, Field

from schemas.learning import Training
from schemas.pipeline import State
from schemas.watches import Watch


class Process(BaseModel):
    name: str
    pid: int


class Urls(BaseModel):
    web: str | None = None
    flower: str | None = None
    metrics: str | None = None


class Status(BaseModel):
    processes: list[Process]
    urls: Urls
    flower_login: str | None = Field(exclude=True)  # for the screen: JSON ends up in logs
    servers: dict[str, str]  # their addresses, without passwords
    queues: dict[str, int]
    oldest_wait: dict[str, int]  # seconds
    workers: dict[str, int]
    trailers: dict[State, int]
    awaiting_faces: int  # trailers in which faces are still to be sought
    awaiting_captions: int  # in the house style
    detector: str | None
    model: int | None
    pinned: bool
    training: Training | None  # the running one, or else the last; without its report
    watches: list[Watch]
    warnings: list[str]


class Diagnosis(BaseModel):
    check: str
    state: Literal["ok", "warning", "problem"]
    detail: str  # what was found and, unless all is well, what to do
