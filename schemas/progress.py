"""How far the work is."""

from pydantic import BaseModel

from schemas.pipeline import Queue
from schemas.records import StageProgress, Trailer


class Journey(Trailer):
    stages: list[StageProgress]
    seconds_left: int | None  # an estimate; None until some trailers have been timed


class Progress(BaseModel):
    unfinished: int
    failed: int
    seconds_left: int | None
    trailers: list[Journey]  # those at work, those next, and the latest to end


class QueueLoad(BaseModel):
    name: Queue
    depth: int
    oldest_wait: int  # seconds
    running: int
    workers: int
    finished: list[int]  # in each minute of the last hour, oldest first
