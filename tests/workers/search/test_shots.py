import numpy as np

from workers.search.shots import best_pairs, takes


def turned(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_a_take_gathers_lookalikes_but_does_not_follow_a_drift():
    assert takes(turned(0, 120, 20, 40, 121, 60)) == [0, 1, 0, 3, 1, 3]


def test_pairs_are_alike_and_use_no_take_twice():
    cosines = turned(0, 2, 60, 180) @ turned(0, 3, 70, 270).T
    found = [pair[:2] for pair in best_pairs(cosines, [0, 0, 2, 3], [0, 0, 2, 3])]
    assert found == [(0, 0), (2, 2)]
