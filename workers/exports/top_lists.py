"""Every film's most alike films at once. Postgres would scan the catalogue once for each."""

from collections.abc import Iterator, Sequence

import numpy as np

from schemas.records import Encoded, Match, TopList
from workers.arrays import Array, from_halves
from workers.batching import batched
from workers.learning.algebra import sigmoid

_SCORES_AT_ONCE = 2**22


def top_lists(
    trailers: Sequence[Encoded], model: int, score_map: Sequence[float] | None, count: int
) -> Iterator[TopList]:
    """`trailers` are in order of id. A film asks with its newest."""
    offered = [each for each in trailers if each.is_offered]
    asking = list({each.film_id: each for each in trailers}.values())
    items = from_halves([each.item for each in offered])
    films = np.array([each.film_id for each in offered], np.int64)
    kinds = {each.kind for each in asking}
    of_kind = {kind: np.array([each.kind == kind for each in offered], bool) for kind in kinds}
    for block in batched(asking, max(_SCORES_AT_ONCE // max(len(offered), 1), 1)):
        queries = from_halves([each.query for each in block])
        products = queries @ items.T if offered else np.empty((len(block), 0))
        for asked, scores in zip(block, products, strict=True):
            rivals = np.flatnonzero(of_kind[asked.kind] & (films != asked.film_id))
            best = rivals[_best_of_each_film(scores[rivals], films[rivals], count)]
            shown = _from_0_to_1(scores[best].astype(float), score_map)
            similar = [
                Match(**offered[place].names, score=score, model=model)
                for place, score in zip(best.tolist(), shown.tolist(), strict=True)
            ]
            yield TopList(**asked.names, model=model, similar=similar)


def _best_of_each_film(scores: Array, films: Array, count: int) -> Array:
    """The places of up to `count` films' best scores. Of equals, the earlier goes first."""
    depth = count
    while True:  # sorting them all would take most of an export's time
        is_all = depth >= len(scores)
        floor = -np.inf if is_all else np.partition(scores, -depth)[-depth]
        top = np.flatnonzero(scores >= floor)
        top = top[np.argsort(-scores[top], kind="stable")]
        _, firsts = np.unique(films[top], return_index=True)
        if is_all or len(firsts) >= count:
            return top[np.sort(firsts)[:count]]
        depth *= 4


def _from_0_to_1(scores: Array, score_map: Sequence[float] | None) -> Array:
    return sigmoid(score_map[0] * scores + score_map[1]) if score_map else scores.clip(0, 1)
