"""The words in which the pipeline's progress is told."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Queue(StrEnum):
    """Latest stages first: a worker on several queues finishes trailers before it starts more."""

    ACTION = "gpu-action"
    DETECT = "gpu-detect"
    CPU = "cpu"
    INGEST = "ingest"
    TRAIN = "train"


class FollowUp(StrEnum):
    """Work that comes after a trailer is done."""

    FACES = "faces"
    CAPTIONS = "captions"


class Step(IntEnum):
    """A trailer's stages run step by step, and those of one step run side by side."""

    FETCH = 0
    DECODE = 1
    ANALYSE = 2
    PUBLISH = 3


class Priority(IntEnum):
    """The order in which the backlog is admitted. An urgent trailer overtakes on each queue too."""

    URGENT = 0
    BATCH = 1
    REANALYSIS = 2


class State(StrEnum):
    """Of a trailer, or of a training."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"

    @property
    def is_final(self) -> bool:
        return self in (State.DONE, State.FAILED)


class StageState(StrEnum):
    BLOCKED = "blocked"  # an earlier step is unfinished
    READY = "ready"  # in the backlog, or waiting for a retry
    SENT = "sent"  # its message is on a queue
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Stage:
    name: str
    step: Step
    queue: Queue


@dataclass(frozen=True)
class Folder:
    """Where one attempt keeps its objects. Its token keeps a stale worker out of the others'."""

    trailer_id: int
    token: int

    def key(self, name: str) -> str:
        return f"{trailer_prefix(self.trailer_id)}{self.token}/{name}"


@dataclass(frozen=True)
class Claim:
    """A worker's right to do one stage, for as long as its token is the current one."""

    stage: str
    folder: Folder
    attempt: int

    @property
    def trailer_id(self) -> int:
        return self.folder.trailer_id


@dataclass(frozen=True)
class Output:
    """What a stage last committed."""

    folder: Folder
    version: str


def trailer_prefix(trailer_id: int) -> str:
    return f"trailers/{trailer_id}/"
