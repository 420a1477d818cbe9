"""The ten best answers by an exact scan of the generated catalogue, to measure recall against."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, func, select

from benchmarks.large_catalogue import IDS
from storage import binary_copy, moments, pointer
from storage.database import take_time
from storage.tables import vectors
from storage.tables.search import moments as rows
from workers.arrays import Array, from_halves
from workers.search.queries import Sought, like

Place = tuple[int, int]  # a trailer and its shot

_BEST = 10
_BATCH = 5000  # trailers
_HEADER_BYTES = 4


def similar(db: Connection, asked: Sequence[int]) -> list[list[int]]:
    """A generated trailer's two vectors are one."""
    query = select(vectors.c.trailer_id, vectors.c.version, func.halfvec_send(vectors.c.item))
    read = _read(db, query.where(vectors.c.version == pointer.served(db).version))
    items = np.concatenate([each for _, each in read])
    places = np.array(asked) - IDS[0]
    products = items[places] @ items.T
    products[range(len(places)), places] = -np.inf
    return [[IDS[place] for place in _best(each)] for each in products]


def shots(
    db: Connection, phrases: Sequence[Sought], examples: Sequence[Place]
) -> tuple[list[list[Place]], list[list[Place]]]:
    """For each phrase, and for each example. A generated shot is a take by itself."""
    stored = moments.shots_of(db, [each for each, _ in examples])
    own = from_halves(stored[each][shot].vector for each, shot in examples)
    sought = [*phrases, *(like(each, is_card=False) for each in own)]
    asked, places, parts = np.array([each.vector for each in sought]), [], []
    query = select(rows.c.trailer_id, rows.c.shot, func.halfvec_send(rows.c.vector))
    for their_places, theirs in _read(db, query):
        places += their_places
        parts.append(asked @ theirs.T)
    products = np.hstack(parts)
    for row, example in enumerate(examples, len(phrases)):
        products[row, places.index(example)] = -np.inf
    found = [
        [places[place] for place in _best(its) if its[place] >= each.floor]
        for each, its in zip(sought, products, strict=True)
    ]
    return found[: len(phrases)], found[len(phrases) :]


def recall(found: Sequence[Sequence[object]], best: Sequence[Sequence[object]]) -> float:
    hits = sum(len({*given} & {*due}) for given, due in zip(found, best, strict=True))
    return hits / sum(map(len, best))


def _read(db: Connection, query: Select[Any, Any, Any]) -> Iterator[tuple[list[Place], Array]]:
    """Rows of a trailer, a number and a vector, in order, a batch at a time."""
    take_time(db)
    trailer_id, number, _ = query.selected_columns
    for first in IDS[::_BATCH]:
        batch = query.where(trailer_id.between(first, first + _BATCH - 1))
        read = list(binary_copy.read(db, batch.order_by(trailer_id, number)))
        halves = np.frombuffer(b"".join(each[_HEADER_BYTES:] for *_, each in read), ">f2")
        places = [(int.from_bytes(id), int.from_bytes(number)) for id, number, _ in read]
        yield places, halves.reshape(len(read), -1).astype(np.float32)


def _best(products: Array) -> Array:
    return np.argpartition(-products, _BEST)[:_BEST]
