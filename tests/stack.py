"""Looking into a running installation from outside."""

from benchmarks import generated, installation
from tests.tiny_yolo import LABELS

FILMS = 200
MADE = list(generated.films(FILMS, shots=2, objects=len(LABELS)))  # what `stocked` has


def eventually(condition):
    result = installation.eventually(condition, patience=180)
    assert result, "it never happened"
    return result


def stage_state(matinee, trailer_id, name):
    query = "SELECT state FROM stages WHERE trailer_id = :id AND name = :name"
    return next((row.state for row in matinee.sql(query, id=trailer_id, name=name)), None)


def stored(matinee, trailer_id):
    """The names of a trailer's objects, without their folders."""
    listed = matinee.objects(f"trailers/{trailer_id}/")
    return sorted(each.object_name.split("/", 3)[3] for each in listed)


def settled(matinee, trailer_id):
    query = "SELECT 1 FROM trailers WHERE id = :id AND state IN ('done', 'failed')"
    eventually(lambda: matinee.sql(query, id=trailer_id))
    return matinee.json("show", trailer_id)


def without_worker(matinee, queue):
    return matinee.without(f"clients:worker-{queue}")
