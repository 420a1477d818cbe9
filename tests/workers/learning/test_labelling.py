import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import integers
from sklearn.metrics import average_precision_score, f1_score

from workers.learning import labelling


@given(integers(0, 10**6))
def test_average_precision_equals_scikit_learns_with_ties_and_repeats(seed):
    random = np.random.default_rng(seed)
    truth, scores = random.random((30, 3)) < 0.4, random.integers(6, size=(30, 3))
    draws = random.integers(3, size=(1, 30))
    truth[0], draws[0, 0] = True, 1
    expected = average_precision_score(truth, scores, sample_weight=draws[0])
    assert labelling.average_precisions(truth, scores, draws) == pytest.approx([expected])


def test_each_threshold_has_the_best_f1():
    random = np.random.default_rng(0)
    scores = random.random((60, 2)) * [0.2, 1]
    truth = random.random((60, 2)) * [0.2, 1] < scores
    for true, column, chosen in zip(
        truth.T, scores.T, labelling.best_thresholds(truth, scores), strict=True
    ):
        assert f1_score(true, column >= chosen) == max(f1_score(true, column >= t) for t in column)
