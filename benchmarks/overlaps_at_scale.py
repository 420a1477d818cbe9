"""How long shared footage takes to index and to look up, as the catalogue grows.

python -m benchmarks.overlaps_at_scale [TRAILERS ...]
"""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import psutil
from sqlalchemy import Connection, text
from sqlalchemy.schema import AddConstraint

from benchmarks import report
from matinee.service.overlapping import are_copies, copies, overlaps
from matinee.stack import lifecycle
from schemas.findings import Analysis
from storage.database import outside_transaction, transaction
from storage.migrations import migrate
from storage.tables.footage import landmarks
from tasks.indexes import footage
from workers.arrays import Array
from workers.footage.fingerprint import DIMENSIONS, VIEWS, Fingerprint, quantised
from workers.footage.landmarks import KEY_BITS, probes

TARGET_MS = 500

_SHOTS, _SHOT_TICKS, _SECONDS = 45, 20, 90
_LANDMARKS = 250  # of each trailer that only fills the index
_COLLISIONS = 10  # unrelated landmarks under each key that is looked up; real keys are not uniform
_PAGE = 30
_BARE_TRAILERS = """
    TRUNCATE films CASCADE;
    SET LOCAL session_replication_role = replica;
    INSERT INTO films (id) VALUES (1);
    INSERT INTO trailers (id, film_id, source) SELECT generate_series(1, :count), 1, '';
"""


def page() -> list[Array]:
    """Made-up trailers: one, two copies of it, five that have a third of it, and unrelated ones."""
    random = np.random.default_rng(0)
    steps = random.normal(size=(_PAGE, _SHOTS, _SHOT_TICKS, VIEWS, DIMENSIONS))
    steps[:, :, 1:] *= 0.1
    shots = steps.cumsum(axis=2)
    shots[1:3], shots[3:8, ::3] = shots[0], shots[0, ::3]
    noisy = shots + random.normal(0, 0.05, shots.shape)
    return list(quantised(noisy.reshape(_PAGE, -1, VIEWS, DIMENSIONS)))


def fill(db: Connection, ids: range, each: int, asked: Array) -> None:
    """So many random landmarks for each trailer, and some under every key that `asked` looks up."""
    [by_key] = landmarks.indexes
    db.execute(text("ALTER TABLE landmarks DROP CONSTRAINT landmarks_pkey"))
    by_key.drop(db)
    db.execute(
        text("""
            SET LOCAL session_replication_role = replica;
            SET LOCAL maintenance_work_mem = '1GB';
            INSERT INTO landmarks
            SELECT id, (n + random() * 0.99) * :stride, random() * 2^62
            FROM generate_series(:first, :last - :collisions) id, generate_series(0, :each - 1) n;
            INSERT INTO landmarks
            SELECT :last - n, key, random() * 2^62
            FROM unnest(:keys) key, generate_series(0, :collisions - 1) n;
        """),
        {"first": ids[0], "last": ids[-1], "each": each, "stride": 2**KEY_BITS // each}
        | {"keys": list(probes(Fingerprint.of(asked, _SECONDS, []))), "collisions": _COLLISIONS},
    )
    db.execute(AddConstraint(landmarks.primary_key))
    by_key.create(db)


def publish(db: Connection, trailer_id: int, vectors: Array) -> None:
    features = {"fingerprints": {"vectors": vectors, "revision": np.array(1)}}
    footage.update(db, trailer_id, Analysis(duration=_SECONDS), features)


def milliseconds(calls: Sequence[Callable[[], object]]) -> int:
    """Processor time a call, here and in Postgres. Unlike the clock's, it ignores other work."""
    with transaction() as db:
        backend = psutil.Process(db.scalar(text("SELECT pg_backend_pid()")))
    start = process_time() + sum(backend.cpu_times()[:2])
    for call in calls:
        call()
    return round(1000 * (process_time() + sum(backend.cpu_times()[:2]) - start) / len(calls))


def measure(count: int) -> list[int]:
    trailers = dict(enumerate(page(), 1))
    with transaction() as db:
        db.execute(text(_BARE_TRAILERS), {"count": count})
        fill(db, range(_PAGE + 1, count + 1), _LANDMARKS, trailers[1])
    with outside_transaction() as db:
        db.execute(text("VACUUM ANALYZE"))

    def index(trailer_id: int) -> None:
        with transaction() as db:
            publish(db, trailer_id, trailers[trailer_id])

    publishing = milliseconds([partial(index, each) for each in trailers])
    folded = partial(copies, list(trailers))
    assert (len(overlaps("1")), folded()[0]) == (7, [1, 2, 3])

    def folded_afresh() -> None:
        are_copies.cache_clear()
        folded()

    asked = partial(overlaps, "1"), folded_afresh, folded
    return [publishing, *(milliseconds([call] * 10) for call in asked)]


def main() -> None:
    with TemporaryDirectory(prefix="matinee-") as home:
        os.environ["MATINEE_HOME"] = home
        with lifecycle.servers_up(print) as (supervisor, _):
            migrate()
        try:
            report.header("Trailers", "Indexing one", "overlaps", "copies", "copies, again")
            for count in map(int, sys.argv[1:] or (1000, 100_000)):
                took = measure(count)
                report.row(f"{count:,}", *(f"{each} ms" for each in took))
        finally:
            supervisor.stop()
    report.conclude({f"overlaps within {TARGET_MS} ms": took[1] < TARGET_MS})


if __name__ == "__main__":
    main()
