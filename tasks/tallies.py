"""Counts of attempts and their times, for Prometheus, which expects counters to start over."""

import json
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from schemas.errors import OutageError
from tasks import broker

BOUNDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, float("inf"))  # seconds

_COUNTS, _SECONDS = "matinee:attempts", "matinee:seconds"


class Outcome(StrEnum):
    DONE = "done"
    BAD_INPUT = "bad_input"
    PASSING = "passing"
    FAULT = "fault"  # of Matinee's own
    CRASH = "crash"
    HANDED_BACK = "handed_back"
    LAPSED = "lapsed"


class Tally(NamedTuple):
    stage: str
    outcome: Outcome
    bound: float  # the least of BOUNDS that these attempts kept within
    attempts: int
    seconds: float


def count(stage: str, outcome: Outcome, seconds: float = 0) -> None:
    field = json.dumps([stage, outcome, next(bound for bound in BOUNDS if seconds <= bound)])
    with suppress(OutageError), broker.connected() as client, client.pipeline() as both:
        both.hincrby(_COUNTS, field)
        both.hincrbyfloat(_SECONDS, field, seconds)
        both.execute()


def read() -> list[Tally]:
    with broker.connected() as client, client.pipeline() as both:
        both.hgetall(_COUNTS)
        both.hgetall(_SECONDS)
        counts, seconds = both.execute()
    return [
        Tally(stage, Outcome(outcome), bound, int(counts[field]), float(seconds[field]))
        for field in sorted(counts)
        for stage, outcome, bound in [json.loads(field)]
    ]
