"""Reading what the captioner learns from."""

import hashlib
from collections.abc import Callable, Iterator

import numpy as np

from schemas.learning import Split
from storage import captions, people
from storage.database import transaction
from tasks.captions import grids
from workers.batching import batched_with_progress
from workers.captions.examples import Example
from workers.captions.names import Names
from workers.learning.splits import SHARES

_BATCH = 64


class Lessons:
    def __init__(self) -> None:
        with transaction() as db:
            listed, names = captions.to_learn(db), Names(people.aliases(db))
        # People may have been enrolled since the import.
        slotted = ((group, [*map(names.slotted, texts)], id) for id, group, texts in listed)
        self._listed = sorted(slotted)
        self.digest = hashlib.sha256(repr(self._listed).encode()).hexdigest()

    def __bool__(self) -> bool:
        return bool(self._listed)

    def examples(self, progress: Callable[[float], None]) -> Iterator[Example]:
        for batch in batched_with_progress(self._listed, _BATCH, progress):
            with transaction() as db:
                jpegs = captions.jpegs(db, [id for *_, id in batch])
            kept = [(group, texts, jpegs[id]) for group, texts, id in batch if id in jpegs]
            encoded = grids([jpeg for *_, jpeg in kept])
            for (group, texts, _), grid in zip(kept, encoded, strict=True):
                yield Example(grid, texts, _split(group))


def _split(group: str) -> Split:
    """By chance, and for good. A trailer's shots look alike, so they share one."""
    drawn = int.from_bytes(hashlib.sha256(group.encode()).digest()[:4]) / 2**32
    return list(SHARES)[int(np.searchsorted(np.cumsum([*SHARES.values()])[:-1], drawn))]
