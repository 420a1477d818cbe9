"""Logistic regression of the genres on the joined features."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import device, freeze, start_at_base_rates, tensor

_PENALTIES = (0.1, 0.3, 1, 3)


def classifier(lesson: Lesson) -> Chain:
    rows = lesson.labelled
    matrix, truth = tensor(lesson.seen.matrix[rows]), lesson.catalogue.genres.truth[rows]
    labels = tensor(truth)

    @cache
    def fit(penalty: float) -> Chain:
        layer = nn.Linear(matrix.shape[1], truth.shape[1])
        nn.init.zeros_(layer.weight)
        start_at_base_rates(layer, truth)
        optimiser = torch.optim.LBFGS(
            layer.to(device()).parameters(),
            max_iter=40,
            history_size=10,
            line_search_fn="strong_wolfe",
        )

        def loss() -> Tensor:
            optimiser.zero_grad()
            error = binary_cross_entropy_with_logits(layer(matrix), labels, reduction="sum")
            total = (error + penalty * layer.weight.square().sum() / 2) / len(rows)
            total.backward()  # type: ignore[no-untyped-call]
            return total.detach()

        optimiser.step(loss)  # type: ignore[no-untyped-call]
        return freeze(layer).then("sigmoid")

    return fit(lesson.choose("logistic", _PENALTIES, lambda p: lesson.likelihood(fit(p))))
