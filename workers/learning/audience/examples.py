"""Training examples: viewers at some moment of their past, and what they attended after it."""

from dataclasses import dataclass, replace

import numpy as np

from workers.arrays import Array
from workers.learning.audience.crowd import Crowd, share_of_one
from workers.learning.audience.turnout import Turnout

# For each viewer, about so many at most.
_HISTORY, _POSITIVES = 48, 16
_NEGATIVES = 256  # which a batch's viewers share


@dataclass(frozen=True)
class Examples:
    earlier: Crowd  # all that the viewers had attended until their moments
    history: Crowd  # a sample of that, of films that may be learnt from
    shares: Array  # what each film of a viewer's sample weighs in their vector
    positives: Crowd
    negatives: Array
    is_negative: Array  # a row for each viewer, and a column for each of those films
    oversampling: Array  # of each viewer's positives against their negatives, as a logarithm


def draw(turnout: Turnout, some: Crowd, taught: Array, random: np.random.Generator) -> Examples:
    """`taught` are the films to learn from. They all have viewings."""
    owners = some.spread(np.arange(len(some)))
    # Viewings with the same time, or with none, come in any order.
    order = np.lexsort((random.random(len(owners)), np.nan_to_num(some.days), owners))
    some = some.picked(order, some.starts)
    moments, is_earlier = _moments(turnout, some, random)
    is_taught = np.isin(some.films, taught)
    history, kept = _thinned(some.only(is_earlier & is_taught), _HISTORY, random)
    positives, taken = _thinned(some.only(~is_earlier & is_taught), _POSITIVES, random)

    negatives = np.sort(random.choice(taught, min(len(taught), _NEGATIVES), replace=False))
    is_negative = np.ones((len(some), len(negatives)), bool)
    if turnout.has_openings:  # nobody chose to miss a film whose run was over
        is_negative = ~(turnout.closings[negatives] < moments[:, None])
    is_seen = np.isin(some.films, negatives)
    is_negative[owners[is_seen], np.searchsorted(negatives, some.films[is_seen])] = False
    return Examples(
        earlier=replace(some.only(is_earlier), today=moments),
        history=history,
        shares=share_of_one(history.counts / kept) / kept,
        positives=positives,
        negatives=negatives,
        is_negative=is_negative,
        oversampling=np.log(taken * len(taught) / len(negatives)),
    )


def _moments(turnout: Turnout, some: Crowd, random: np.random.Generator) -> tuple[Array, Array]:
    """A day for each viewer, and for each viewing, whether it came before."""
    if turnout.has_openings:
        # Any day since they came, so that those who have stopped coming are seen too.
        first = np.fmin.reduceat(some.days, some.starts[:-1])
        days = first + random.random(len(some)) * (some.today - first).clip(0)
        return days, some.are_before(some.spread(days))
    cuts = some.starts[:-1] + random.integers(1, some.counts.clip(2))
    last = some.starts[1:] - 1
    return some.days[np.minimum(cuts, last)], np.arange(len(some.films)) < some.spread(cuts)


def _thinned(crowd: Crowd, most: int, random: np.random.Generator) -> tuple[Crowd, Array]:
    rates = most / crowd.counts.clip(most)
    return crowd.only(random.random(len(crowd.films)) < crowd.spread(rates)), rates
