"""Moving stages along as workers and the clock would."""

from sqlalchemy import text

from storage import admission, catalogue, stages
from storage.database import transaction
from tasks.pipeline import PIPELINE


def do(function, *arguments, **options):
    with transaction() as db:
        return function(db, *arguments, **options)


def admit(limit):
    return do(admission.admit, limit, PIPELINE)


def record(trailer_id):
    return do(catalogue.details, [trailer_id])[0]


def states(trailer_id):
    return {stage.name: stage.state for stage in record(trailer_id).stages}


def complete(trailer_id, *names):
    admit(100)
    claims = []
    for name in names:
        claims.append(do(stages.claim, trailer_id, name))
        do(stages.finish, claims[-1], "1")
    return claims


_CLOCKS = {
    "stages": ("lease_until", "next_attempt_at", "sent_at", "started_at"),
    "cleanups": ("due_at",),
    "hosts": ("next_turn_at",),
    "trailers": ("retry_at",),
    "watches": ("next_check_at", "sent_at"),
    "sightings": ("first_seen_at",),
}


def pass_time(seconds):
    with transaction() as db:
        for table, columns in _CLOCKS.items():
            shifts = ", ".join(f"{name} = {name} - make_interval(secs => :by)" for name in columns)
            db.execute(text(f"UPDATE {table} SET {shifts}"), {"by": seconds})
