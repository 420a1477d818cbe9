"""Copies of one analysed video's rows, each with clustered vectors of its own."""

import struct
from collections.abc import Iterator
from functools import cache

import numpy as np
from sqlalchemy import Connection, Table, text

from storage import binary_copy, sketching, tables
from workers.arrays import Array, unit

FIRST_ID = 1_000_000
SHOTS = 10  # of each

_AXES, _SPREAD = 48, 0.7
_TRAILER_CLUSTERS, _SHOT_CLUSTERS = 300, 3000
_BATCH = 1000
_int4, _int8, _float8 = (struct.Struct(each).pack for each in (">i", ">q", ">d"))


def add(db: Connection, original: int, ids: range) -> None:
    """All but their shots in search, and their fingerprints."""

    def copies(table: Table, key: str = "trailer_id", **changed: str) -> None:
        names = table.c.keys()
        columns = ", ".join(({key: "n"} | changed).get(name, name) for name in names)
        source = f"{table.name}, generate_series({ids[0]}, {ids[-1]}) n WHERE {key} = {original}"
        target = f"{table.name} ({', '.join(names)})"
        db.execute(text(f"INSERT INTO {target} SELECT {columns} FROM {source}"))

    def labels(kind: str, *counts: int) -> str:
        return f"ARRAY[{', '.join(f'{kind!r} || n % {each}' for each in counts)}]"

    _without_checks(db)
    genres, tags = labels("Genre ", 17, 19), labels("tag ", 7)
    copies(tables.films, "id", external_id="n", genres=genres, tags=tags, tag_keys=tags)
    copies(tables.trailers, "id", film_id="n", title="'Film ' || n")
    earlier = {f"{each}_at": f"{each}_at - interval '1 day'" for each in ("started", "finished")}
    copies(tables.stages, **earlier)
    copies(tables.analyses, blocks="''", extras="NULL")  # only a training would read them
    objects, actions = labels("object ", 2, 11, 31, 79), labels("action ", 101, 251, 397)
    copies(tables.web.cards, objects=objects, actions=actions)
    own = "SELECT version, stamp, vector_dims(item) FROM vectors WHERE trailer_id = :id"
    version, stamp, dimensions = db.execute(text(own), {"id": original}).one()
    for batch in _batches(ids):
        # As in real ones, most is common to all, and the rest varies along far fewer axes.
        vectors = _clustered(batch[0], len(batch), dimensions, _TRAILER_CLUSTERS, 1, 0.5)
        rows = (
            (_int8(id), _int4(version), each, each, _int8(stamp))
            for id, each in zip(batch, _halfvecs(vectors), strict=True)
        )
        binary_copy.write(db, "vectors (trailer_id, version, query, item, stamp)", rows)


def add_shots(db: Connection, original: int, ids: range) -> None:
    _without_checks(db)
    own = "SELECT version, vector_dims(vector) FROM moments WHERE trailer_id = :id LIMIT 1"
    version, dimensions = db.execute(text(own), {"id": original}).one()
    name, random = version.encode(), np.random.default_rng(ids[0])
    shots = [(_int4(n), _float8(n), _float8(n + 1), _int4(n), b"\0", name) for n in range(SHOTS)]
    for batch in _batches(ids):
        # The three parts' lengths are those in real stills' vectors.
        vectors = _clustered(batch[0], SHOTS * len(batch), dimensions, _SHOT_CLUSTERS, 0.8, 1)
        halves = _halfvecs(vectors)
        rows = ((_int8(id), *shot, next(halves)) for id in batch for shot in shots)
        binary_copy.write(db, "moments", rows)
        packed = sketching.pack([(n, n, False) for n in range(SHOTS)] * len(batch), vectors)
        each = np.frombuffer(packed, np.uint8).reshape(len(batch), -1)
        sketches = (
            (_int8(id), name, random.bytes(8), its.tobytes())
            for id, its in zip(batch, each, strict=True)
        )
        binary_copy.write(db, "sketches", sketches)


def add_gists(db: Connection, original: int, ids: range) -> None:
    """The part of a fingerprint that a list of recommendations reads. None is like another."""
    _without_checks(db)
    own = "SELECT revision, length(gist) FROM fingerprints WHERE trailer_id = :id"
    revision, size = db.execute(text(own), {"id": original}).one()
    shared, random = (struct.pack(">h", revision), _float8(0)), np.random.default_rng(ids[0])
    rows = ((_int8(id), *shared, random.bytes(size), b"", b"") for id in ids)
    binary_copy.write(db, "fingerprints", rows)


def _without_checks(db: Connection) -> None:
    db.execute(text("SET LOCAL session_replication_role = replica"))  # nor webhooks' triggers


def _batches(ids: range) -> Iterator[range]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))


def _clustered(
    seed: int, count: int, dimensions: int, clusters: int, common: float, noise: float
) -> Array:
    """`common` and `noise` are lengths, where that of the clustered part is 1."""
    (centres, axes, mean), random = _space(dimensions, clusters), np.random.default_rng(seed)
    hidden = centres[random.integers(clusters, size=count)]
    hidden += _SPREAD * random.standard_normal(hidden.shape, "f4")
    own = unit(hidden @ axes) + noise * unit(random.standard_normal((count, dimensions), "f4"))
    return unit(own + common * mean)


@cache
def _space(dimensions: int, clusters: int) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(0)
    centres = random.standard_normal((clusters, _AXES), "f4")
    axes = random.standard_normal((_AXES, dimensions), "f4")
    return centres, axes, unit(random.standard_normal(dimensions, "f4"))


def _halfvecs(vectors: Array) -> Iterator[bytes]:
    header = struct.pack(">hh", vectors.shape[1], 0)
    return (header + each.tobytes() for each in vectors.astype(">f2"))
