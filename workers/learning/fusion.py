"""Late fusion: which recipes to mix, and how much of each."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping

import numpy as np

from workers.arrays import Array

_PARTS = 8


def blend(scores: Mapping[str, Array], shares: Mapping[str, float]) -> Array:
    return np.asarray(sum(scores[name] * share for name, share in shares.items()))


def mix(
    scores: Mapping[str, Array],
    measure: Callable[[Array], float],
    least_gain: float,
    fits: Callable[[Collection[str]], bool] = lambda _: True,
) -> dict[str, float]:
    """Shares that add up to 1. It starts with all of the best, and hands out eighths that help."""
    parts = Counter({max(scores, key=lambda name: measure(scores[name])): _PARTS})

    def worth(counts: Counter[str]) -> float:
        return measure(blend(scores, {name: n / _PARTS for name, n in counts.items()}))

    for _ in range(_PARTS):
        [(largest, _)] = parts.most_common(1)
        moves = [parts - Counter([largest]) + Counter([name]) for name in scores if name != largest]
        measured = [(worth(each), each) for each in moves if fits(each)]
        gained, best = max(measured, key=lambda each: each[0], default=(-np.inf, parts))
        if gained < worth(parts) + least_gain:
            break
        parts = best
    return {name: count / _PARTS for name, count in parts.most_common()}
