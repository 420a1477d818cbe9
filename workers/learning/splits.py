"""Which films are trained on, which choose settings, and which are kept for the gate."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from schemas.learning import Split, least_held_out
from workers.arrays import Array, unit

SHARES = {Split.TRAINING: 0.8, Split.VALIDATION: 0.1, Split.GATE: 0.1}

_COPY_COSINE = 0.85  # between centred features, where unrelated trailers have about 0
_ROUNDS, _BITS = 48, 24


def assign(
    vectors: Array, films: Sequence[int], names: Mapping[int, str], stored: Mapping[int, Split]
) -> dict[int, Split]:
    """A split for the film of each trailer. Films that hold copies of one trailer share theirs.

    A film keeps the split that it has, unless a copy ties it to one that is less held out.
    """
    given: dict[int, Split] = {}
    counts: Counter[Split] = Counter()

    def order(group: list[int]) -> tuple[bool, bytes]:
        name = min(names[film] for film in group)
        return stored.keys().isdisjoint(group), hashlib.sha256(name.encode()).digest()

    for group in sorted(_groups(vectors, films), key=order):
        emptiest = min(SHARES, key=lambda split: (counts[split] + len(group)) / SHARES[split])
        split = least_held_out(map(stored.get, group)) or emptiest
        counts[split] += len(group)
        given |= dict.fromkeys(group, split)
    return given


def _groups(vectors: Array, films: Sequence[int]) -> list[list[int]]:
    ids, film_of = np.unique(films, return_inverse=True)
    first, second = film_of[np.hstack(list(_copies(vectors)))]
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(ids), len(ids)))
    groups = defaultdict(list)
    for film, group in zip(ids.tolist(), connected_components(links, False)[1], strict=True):
        groups[group].append(film)
    return list(groups.values())


def _copies(vectors: Array) -> Iterator[Array]:
    """Pairs of rows. Sorted by a random hash, copies tend to be neighbours: no N x N is needed."""
    centred = unit(vectors - vectors.mean(axis=0))
    planes = np.random.default_rng(0).standard_normal((centred.shape[1], _ROUNDS * _BITS), "f4")
    for bits in np.split(centred @ planes > 0, _ROUNDS, axis=1):
        order = np.argsort(bits @ 2 ** np.arange(_BITS), kind="stable")
        ordered = centred[order]
        is_copy = np.einsum("nd,nd->n", ordered[:-1], ordered[1:]) > _COPY_COSINE
        yield np.stack([order[:-1], order[1:]])[:, is_copy]
