import numpy as np

from workers.learning.fusion import mix

TRUTH = np.array([1.0, 1.0, 0.0])
SCORES = {
    "left": np.array([2.0, 0, 0]),
    "right": np.array([0, 2.0, 0]),
    "noise": np.array([0, 0, 9.0]),
}


def closeness(scores):
    return -np.square(scores - TRUTH).sum()


def test_only_those_that_help_get_a_share():
    assert mix(SCORES, closeness, 1e-3) == {"left": 0.5, "right": 0.5}


def test_a_mix_that_does_not_fit_is_passed_over():
    assert mix(SCORES, closeness, 1e-3, lambda names: len(names) == 1) == {"left": 1}
