"""Moving stages along as workers and the clock would."""

from sqlalchemy import text

from storage import admission, catalogue, stages
from storage.database import transaction


def do(function, *arguments, **options):
    with transaction() as db:
        return function(db, *arguments, **options)


def record(trailer_id):
    return do(catalogue.details, [trailer_id])[0]


def states(trailer_id):
    return {stage.name: stage.state for stage in record(trailer_id).stages}


def complete(trailer_id, *names):
    do(admission.admit, 100)
    claims = []
    for name in names:
        claims.append(do(stages.claim, trailer_id, name))
        do(stages.finish, claims[-1], "1")
    return claims


def pass_time(seconds):
    columns = "lease_until", "next_attempt_at", "sent_at", "started_at"
    shifts = ", ".join(f"{name} = {name} - make_interval(secs => :seconds)" for name in columns)
    with transaction() as db:
        db.execute(text(f"UPDATE stages SET {shifts}"), {"seconds": seconds})
        db.execute(
            text("UPDATE cleanups SET due_at = due_at - make_interval(secs => :seconds)"),
            {"seconds": seconds},
        )
