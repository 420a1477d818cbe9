"""How quickly a catalogue of 100,000 trailers answers.

    python -m benchmarks.answers_at_scale [HOME]

Each is a copy of one still's rows, with a clustered vector of its own for the untrained model,
whose vectors are the longest. They have no shots in search, so this says nothing about that.
"""

import struct
import sys
from itertools import count
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import numpy as np
from PIL import Image
from sqlalchemy import Connection, Table, text

from benchmarks import pages, report
from benchmarks.audiences_at_scale import timed
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, eventually, running
from storage import binary_copy, neighbours, tables
from workers.arrays import Array, unit

SMALL, LARGE = 1000, 100_000
SIMILAR_MS, RECALL, PUBLISHING_GROWTH = 20, 0.97, 1.5

_FIRST_ID = 1_000_000
_CLUSTERS, _SPREAD, _AXES = 300, 0.7, 48
_QUERIES, _PUBLISHED = 200, 9
_photos = count()


def clustered(dimensions: int) -> Array:
    """As in real ones, most is common to all, and the rest varies along far fewer axes."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((_CLUSTERS, _AXES), "f4")
    hidden = centres[random.integers(_CLUSTERS, size=LARGE)]
    hidden += _SPREAD * random.standard_normal(hidden.shape, "f4")
    own = unit(hidden @ random.standard_normal((_AXES, dimensions), "f4"))
    noise = unit(random.standard_normal(own.shape, "f4"))
    return unit(own + 0.5 * noise + unit(random.standard_normal(dimensions, "f4"))).astype("f2")


def clone(db: Connection, original: int, vectors: Array, rows: range) -> None:
    def copies(table: Table, key: str, **changed: str) -> None:
        columns = ", ".join(changed.get(name, name) for name in table.c.keys())  # noqa: SIM118
        ids = f"generate_series({_FIRST_ID + rows.start}, {_FIRST_ID + rows.stop - 1}) n"
        source = f"SELECT {columns} FROM {table.name}, {ids} WHERE {key} = {original}"
        db.execute(text(f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) {source}"))

    def labels(kind: str, *counts: int) -> str:
        return f"ARRAY[{', '.join(f'{kind!r} || n % {each}' for each in counts)}]"

    db.execute(text("SET LOCAL session_replication_role = replica"))  # no webhooks' triggers
    genres, tags = labels("Genre ", 17, 19), labels("tag ", 7)
    copies(tables.films, "id", id="n", external_id="n", genres=genres, tags=tags, tag_keys=tags)
    copies(tables.trailers, "id", id="n", film_id="n", title="'Film ' || n")
    earlier = {f"{each}_at": f"{each}_at - interval '1 day'" for each in ("started", "finished")}
    copies(tables.stages, "trailer_id", trailer_id="n", **earlier)
    copies(tables.analyses, "trailer_id", trailer_id="n")
    objects, actions = labels("object ", 2, 11, 31, 79), labels("action ", 101, 251, 397)
    copies(tables.web.cards, "trailer_id", trailer_id="n", objects=objects, actions=actions)
    header, none = struct.pack(">hh", vectors.shape[1], 0), struct.pack(">i", 0)
    packed = ((_FIRST_ID + row, header + vectors[row].astype(">f2").tobytes()) for row in rows)
    cells = ((struct.pack(">q", id), none, each, each, 2 * none) for id, each in packed)
    binary_copy.write(db, "vectors (trailer_id, version, query, item, stamp)", cells)


def publishing_ms(matinee: Installation, stills: int = _PUBLISHED) -> float:
    files = [matinee.home / f"{next(_photos)}.png" for _ in range(stills)]
    taken = []
    for file in files:
        pixels = np.random.default_rng().integers(256, size=(9, 16, 3), dtype=np.uint8)
        Image.fromarray(pixels).resize((640, 360)).save(file)
        [added] = matinee.json("add", file, "--wait")
        taken.append(1000 * matinee.json("show", added["id"])["stages"][-1]["seconds"])
    return float(median(taken))


def fill(matinee: Installation, vectors: Array, rows: range) -> None:
    with matinee.transaction() as db:
        clone(db, 1, vectors, rows)
    with matinee.transaction() as db:
        db.execute(text("COMMIT"))
        db.execute(text("VACUUM ANALYZE"))


def is_indexed(matinee: Installation) -> bool:
    with matinee.transaction() as db:
        return neighbours.of(db, None) is not None


def ask_about(matinee: Installation, vectors: Array) -> dict[str, bool]:
    random, web = Random(0), matinee.web()
    answers = {}

    def similar() -> None:
        row = random.randrange(LARGE)
        answers[row] = web.get(f"/api/trailers/{_FIRST_ID + row}/similar").json()

    report.header("Milliseconds", "First", "Median", "95th percentile")
    met = {"similar": timed("similar", similar, _QUERIES) < SIMILAR_MS}
    for name, address in pages.addresses(web).items():
        if name.split(",")[0] in ("Library", "Trailer", "Similar", "Add", "Queues", "Models"):
            took = timed(name, lambda: web.get(address()).raise_for_status(), 40)  # noqa: B023
            met[name] = took < pages.TARGET_MS
    met["--help"] = timed("`matinee --help`", lambda: matinee.run("--help"), 5) < 300
    for command in (["status"], ["show", _FIRST_ID], ["similar", _FIRST_ID]):
        took = timed(f"`matinee {command[0]}`", lambda: matinee.run(*command), 5)  # noqa: B023
        met[f"matinee {command[0]}"] = took < 1000
    scores = vectors[list(answers)].astype("f4") @ vectors.astype("f4").T
    exact = _FIRST_ID + np.argpartition(-scores, 11, axis=1)[:, :11]  # with the trailer itself
    recall = np.mean(
        [np.isin([e["id"] for e in a], x) for a, x in zip(answers.values(), exact, strict=True)]
    )
    print(f"\nRecall@10: {recall:.3f}")
    return met | {"recall": bool(recall >= RECALL)}


def main() -> None:
    with running(Path(sys.argv[1]) if sys.argv[1:] else None, detector=random_yolo()) as matinee:
        publishing_ms(matinee, 2)
        [(dimensions,)] = matinee.sql("SELECT DISTINCT vector_dims(item) FROM vectors")
        fill(matinee, vectors := clustered(dimensions), range(SMALL))
        small = publishing_ms(matinee)
        fill(matinee, vectors, range(SMALL, LARGE))
        began = perf_counter()
        eventually(lambda: is_indexed(matinee), patience=1800)
        print(f"{dimensions} dimensions, indexed after {perf_counter() - began:.0f} s\n")
        met = ask_about(matinee, vectors)
        large = publishing_ms(matinee)
    print(f"Publishing: {small:.0f} ms among {SMALL:,}, and {large:.0f} ms among {LARGE:,}")
    report.conclude(met | {"publishing": large <= PUBLISHING_GROWTH * small})


if __name__ == "__main__":
    main()
