import numpy as np
import pytest
import torch

from benchmarks import generated
from workers.learning.contests import recommenders
from workers.learning.lesson import Lesson
from workers.learning.recipes import relearning

IS_NEGATIVE = 1 - torch.eye(2)


@pytest.mark.parametrize(
    "loss", [relearning.triplet, relearning.hardest_triplet, relearning.contrastive]
)
def test_a_loss_is_zero_only_when_pairs_meet_and_others_keep_away(loss):
    assert loss(torch.eye(2), IS_NEGATIVE) == 0
    assert loss(torch.tensor([[1, 0.5], [0, 1]]), IS_NEGATIVE) > 0
    assert loss(torch.tensor([[0.1, 0], [0, 1]]), IS_NEGATIVE) > 0
    assert loss(torch.ones(2, 2), torch.zeros(2, 2)) == 0  # all four belong together


@pytest.mark.parametrize("name", ["triplet", "ridge"])
def test_marks_move_films_together_and_apart(made, name):
    def scores(marks):
        lesson = Lesson(generated.catalogue(made, marks=marks))
        trained, rows = recommenders([])[name](lesson), lesson.rows
        [row] = trained.scores(lesson.seen, rows[:1], rows[1:])
        return dict(zip(rows[1:].tolist(), row / np.std(row), strict=True))

    before = scores([])
    nearest, furthest = max(before, key=before.get), min(before, key=before.get)
    after = scores([(0, nearest, False), (0, furthest, True)])
    assert after[nearest] < before[nearest] - 0.1
    assert after[furthest] > before[furthest] + 0.1
