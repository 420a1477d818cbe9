"""The paired bootstrap, by which every gate tells a better candidate from a lucky one."""

from collections.abc import Callable

import numpy as np

from schemas.learning import Verdict
from workers.arrays import Array

SHUFFLES = 3

_DRAWS = 1000

# Gives a figure for each row of draws, which say how often each film counts.
Measure = Callable[[Array], Array]


def decide(
    measures: dict[str, Measure], dealt: list[Measure], films: int, noun: str = "film"
) -> Verdict:
    """`dealt` are of the candidate's answers, dealt out to the wrong films.

    Those keep whatever it gains from popularity alone.
    """
    figures = {name: float(each(np.ones((1, films)))[0]) for name, each in measures.items()}
    draws = resampled(films)
    drawn = measures["candidate"](draws)
    low, high = np.percentile(drawn - measures["served"](draws), [2.5, 97.5])
    is_blind = np.percentile(drawn - np.mean([each(draws) for each in dealt], axis=0), 2.5) <= 0
    against = f"{figures['candidate']:.3f} against the served {figures['served']:.3f}"
    if high < 0:
        reason = f"it is worse, at {against}"
    elif low <= 0:
        reason = f"it is not clearly better, at {against}"
    elif is_blind:
        reason = f"its answers for one {noun} fit any other {noun} about as well"
    else:
        reason = f"it scores {against}"
    passed = low > 0 and not is_blind
    return Verdict(passed=passed, reason=reason, films=films, scores=figures, gain=(low, high))


def resampled(films: int) -> Array:
    return np.random.default_rng(1).multinomial(films, np.full(films, 1 / films), _DRAWS)
