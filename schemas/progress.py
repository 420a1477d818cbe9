"""How far the work is."""

from pydantic import BaseModel

from schemas.pipeline import FollowUp, Queue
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


class FollowUpWork(BaseModel):
    name: FollowUp
    waiting: int  # trailers
    failures: dict[int, str]  # by trailer

    @property
    def warnings(self) -> list[str]:
        if not self.failures:
            return []
        newest = max(self.failures)
        others = f" and {len(self.failures) - 1:,} more" if len(self.failures) > 1 else ""
        return [
            f"The work on {self.name} failed for trailer {newest}{others}. "
            f"{self.failures[newest]} `matinee retry` tries again."
        ]
