import numpy as np
import pytest

from benchmarks import generated
from schemas.rankings import Ranking
from workers.learning.audience.forecast import Outlook
from workers.learning.audience.model import Attendance

HIT, HORROR, COMEDY, OWN = range(4)
ATTENDANCE = Attendance(weights={"closeness": 3, "frequency": 1, "recency": -1}, intercept=-1)
LIKENESS = np.array([0, 2, -2, np.nan])


def outlook(attended):
    """Of 100 viewers, all saw the hit, 20 the horror film and 50 the comedy."""
    seen = [range(100), range(20), range(50, 100), attended]
    films = np.repeat(np.arange(4), [len(each) for each in seen])
    crowd = generated.crowd(np.concatenate(seen).astype(int), films, 100.0 * films)
    crowd = type(crowd)(**vars(crowd) | {"usual": 2, "today": 400})
    return Outlook(ATTENDANCE, crowd, LIKENESS, 0, OWN if attended else None)


def test_having_attended_a_film_does_not_change_ones_chance_of_attending_it():
    assert outlook([0, 1, 70]).chances == pytest.approx(outlook([]).chances)


def test_a_hit_leads_by_count_and_the_audiences_own_taste_by_lift():
    predicted, actual = outlook([0, 1, 2, 70]).crossovers(np.arange(3))
    assert (predicted.order(Ranking.COUNT)[0], predicted.order(Ranking.LIFT)[0]) == (HIT, HORROR)
    assert predicted.lifts[COMEDY] < predicted.lifts[HIT] == pytest.approx(1)
    [horror] = actual.of(np.array([HORROR]), Ranking.COUNT)
    assert (horror.rank, horror.viewers, horror.share) == (2, 3, 0.75)
    assert outlook([]).crossovers(np.arange(3))[1] is None
