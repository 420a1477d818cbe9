"""Logistic regression of the genres on the joined features."""

from functools import cache

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import device, freeze, minimise, start_at_base_rates, tensor

_PENALTIES = (0.1, 0.5, 2)


def classifier(lesson: Lesson) -> Chain:
    rows = lesson.labelled
    truth = lesson.catalogue.genres.truth[rows]
    given, wanted = tensor(lesson.seen.matrix[rows]), tensor(truth)

    @cache
    def fit(penalty: float) -> Chain:
        layer = nn.Linear(given.shape[1], truth.shape[1])
        nn.init.zeros_(layer.weight)
        start_at_base_rates(layer, truth)

        def loss() -> Tensor:
            error = binary_cross_entropy_with_logits(layer(given), wanted, reduction="sum")
            return (error + penalty * layer.weight.square().sum() / 2).div(len(rows))

        minimise(list(layer.to(device()).parameters()), loss)
        return freeze(layer).then("sigmoid")

    return fit(lesson.choose("logistic", _PENALTIES, lambda each: lesson.likelihood(fit(each))))
