"""Which shots are worth scoring exactly, by the sketches that this process keeps in memory.

Each search first brings them into line with its own snapshot of the database, and ties go by id.
So a shortlist does not depend on which process makes it, or on what that has seen before.
"""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from storage import sketches, sketching
from storage.database import take_time
from storage.sketching import Array, Scanner

SHORTEST = 1000  # shots
TAKES_PER_RESULT = 20
WORTHWHILE = 20  # where a shortlist would have one in so many shots, all are scored
BLOCK = 60_000  # shots; smaller blocks are slower to search, and larger ones to read again
_ROWS_AT_ONCE = 500


class _Block(NamedTuple):
    """Some trailers' sketches. Searches share it, so it is never changed."""

    stamps: Array  # by trailer
    trailer_ids: Array  # by shot
    places: Array
    scanner: Scanner


class _Copy(NamedTuple):
    """Of one version's rows."""

    dimensions: int
    digest: int | None = None
    blocks: Sequence[_Block] = ()


_copies: dict[str, _Copy] = {}
_catching_up = Lock()


def of(
    db: Connection, version: str, vector: Sequence[float], count: int, *, wants_cards: bool
) -> tuple[list[int], list[int]] | None:
    """Trailers and shots that all but surely hold the best `count` takes. None means all."""
    blocks = _current(db, version, len(vector))
    takes = TAKES_PER_RESULT * count
    length = max(SHORTEST, 2 * takes)
    while WORTHWHILE * length < sum(len(block.places) for block in blocks):
        trailer_ids, places = _nearest(blocks, vector, length)
        is_wanted = wants_cards | ~places["is_card"]
        wanted, places = trailer_ids[is_wanted].tolist(), places[is_wanted]
        if len(set(zip(wanted, places["take"].tolist(), strict=True))) >= takes:
            return wanted, places["shot"].tolist()
        length *= 4
    return None


def _nearest(blocks: Sequence[_Block], vector: Sequence[float], length: int) -> tuple[Array, Array]:
    asked, found = sketching.spread([vector]), []
    for block in blocks:
        [products], [rows] = block.scanner.search(asked, min(length, len(block.places)))
        found.append((products, block.trailer_ids[rows], block.places.take(rows)))
    products, trailer_ids, places = map(np.concatenate, zip(*found, strict=True))
    near = np.flatnonzero(products >= np.partition(products, -length)[-length])
    best = near[np.lexsort((places["shot"][near], trailer_ids[near], -products[near]))[:length]]
    return trailer_ids[best], places[best]


def _current(db: Connection, version: str, dimensions: int) -> Sequence[_Block]:
    if _catching_up.locked():
        take_time(db)  # another search may be reading them all
    with _catching_up:
        _copies.setdefault(version, _Copy(dimensions))
        # Other versions too, or what a reanalysis has replaced would stay in memory.
        for each, copy in list(_copies.items()):
            if (digest := sketches.digest(db, each, least_shots=WORTHWHILE * SHORTEST)) is None:
                del _copies[each]
            elif digest != copy.digest:
                _copies[each] = _Copy(copy.dimensions, digest, _caught_up(db, each, copy))
        return _copies[version].blocks if version in _copies else ()


def _caught_up(db: Connection, version: str, copy: _Copy) -> list[_Block]:
    """A block that has lost a trailer is read again, with what is new."""
    stamps, kept = sketches.stamps(db, version), []
    is_unread = np.ones(len(stamps), bool)
    for block in sorted(copy.blocks, key=lambda block: -len(block.stamps)):
        places = stamps.searchsorted(block.stamps)
        if np.array_equal(stamps.take(places, mode="clip"), block.stamps):
            kept.append(block)
            is_unread[places] = False
    unread = stamps[is_unread].tolist()
    # So is a small one, once as much is to be read anyway. That keeps the small ones few.
    while kept and len(kept[-1].places) < BLOCK and len(kept[-1].stamps) <= len(unread):
        unread += kept.pop().stamps.tolist()
    return [*kept, *_read(db, version, unread, copy.dimensions)]


def _read(db: Connection, version: str, wanted: Sequence[int], dimensions: int) -> Iterator[_Block]:
    rows: list[sketches.Row] = []
    for start in range(0, len(wanted), _ROWS_AT_ONCE):
        rows += sketches.read(db, version, wanted[start : start + _ROWS_AT_ONCE])
        stamps, trailer_ids, packed = zip(*rows, strict=True)
        counts = sketching.counts(packed, dimensions)
        if sum(counts) >= BLOCK or start + _ROWS_AT_ONCE >= len(wanted):
            unpacked = sketching.unpack(packed, dimensions)
            yield _Block(np.array(stamps), np.repeat(trailer_ids, counts), *unpacked)
            rows = []
