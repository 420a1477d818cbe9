import numpy as np
import pytest

from workers.analysis.analyser import block
from workers.learning.joined import join, masked


def test_a_block_counts_by_its_weight_whatever_its_size_or_scale():
    shared = block(np.full(500, 1000.0), 0.25)
    first = join({"a.big": shared, "b.small": block(np.array([0.001, 0]), 0.75)})
    second = join({"b.small": block(np.array([0, 0.001]), 0.75), "a.big": shared})
    assert first @ second == pytest.approx(0.25)


def test_a_missing_block_leaves_a_unit_vector():
    vector = join({"a.x": block(np.ones(3), 0.5), "b.y": block(np.zeros(2), 0.5)})
    assert vector @ vector == pytest.approx(1)


def test_features_of_another_version_are_masked():
    layout = {"colour.x": np.full(2, 7), "objects.y": np.full(3, 7)}
    blocks = masked({"colour.x": np.ones(2), "objects.y": np.ones(9)}, layout, {"colour"})
    assert {name: each.tolist() for name, each in blocks.items()} == {
        "colour.x": [1, 1],
        "objects.y": [0, 0, 0],
    }
