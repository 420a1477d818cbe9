from collections import Counter

import numpy as np

from schemas.learning import Split
from workers.learning.splits import assign

# Like real features, these share most of their direction.
VECTORS = (np.random.default_rng(0).standard_normal((1000, 64)) + 3).astype(np.float32)


def split(vectors, stored=None):
    films = list(range(len(vectors)))
    return assign(vectors, films, {film: f"film {film}" for film in films}, stored or {})


def test_films_keep_their_splits_and_the_shares_hold_as_the_catalogue_grows():
    early = split(VECTORS[:20])
    later = split(VECTORS, early)
    assert Counter(early.values()) == {Split.TRAINING: 16, Split.VALIDATION: 2, Split.GATE: 2}
    assert Counter(later.values()) == {Split.TRAINING: 800, Split.VALIDATION: 100, Split.GATE: 100}
    assert early.items() <= later.items()


def test_copies_share_a_split():
    copies = VECTORS[:500] + 0.2 * (VECTORS[500:] - 3)
    given = split(np.vstack([VECTORS[:500], copies]), split(VECTORS[:500]))
    assert all(given[film] == given[film + 500] for film in range(500))


def test_a_gate_film_leaves_the_gate_when_it_proves_a_copy_of_a_training_film():
    given = split(VECTORS[[0, 0, 1, 2]], {0: Split.GATE, 1: Split.TRAINING, 2: Split.GATE})
    assert [given[film] for film in range(3)] == [Split.TRAINING, Split.TRAINING, Split.GATE]
