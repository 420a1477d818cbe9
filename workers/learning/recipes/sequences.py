"""Four genre classifiers that read a trailer as a sequence of frames: shots, with their lengths."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from workers.arrays import Array
from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import (
    descend,
    freeze,
    start_at_base_rates,
    tensor,
    weights_of,
)

_HIDDEN = 64
_FRAME_RATE, _GRU_RATE = 1e-2, 5e-3


def middle_frame(lesson: Lesson) -> Chain:
    return _by_frame(lesson, "middle frame", "middle")


def average(lesson: Lesson) -> Chain:
    """Of the predictions for each frame."""
    return lesson.shared(_every_frame)


def gru_on_scores(lesson: Lesson) -> Chain:
    """Over the confidence that the per-frame classifier has in each genre."""
    scores = Chain(layers=lesson.shared(_every_frame).layers[:-1])
    rates = lesson.catalogue.genres.truth[lesson.labelled].mean(axis=0)
    stretch = 1 / (rates * (1 - rates) + 0.01)  # or a rare genre's scores would barely move
    standardised = scores.linear(np.diag(stretch), -rates * stretch)
    return _by_gru(lesson, "GRU on scores", standardised, len(rates))


def gru_on_features(lesson: Lesson) -> Chain:
    return _by_gru(lesson, "GRU on features", Chain(), lesson.seen.shots[0].shape[1])


def _every_frame(lesson: Lesson) -> Chain:
    return _by_frame(lesson, "average", "average")


def _by_frame(lesson: Lesson, name: str, pooling: str) -> Chain:
    """Each frame that it will be asked about is taught its trailer's genres."""
    random, truth = lesson.reseed(name), lesson.catalogue.genres.truth
    layer = nn.Linear(lesson.seen.shots[0].shape[1], truth.shape[1])
    start_at_base_rates(layer, truth[lesson.labelled])

    def loss(rows: Array) -> Tensor:
        counts = np.array([len(lesson.seen.shots[row]) for row in rows])
        places = counts // 2 if pooling == "middle" else random.integers(counts)
        logits = layer(tensor(lesson.seen.frames(rows, places)))
        return binary_cross_entropy_with_logits(logits, tensor(truth[rows]))

    def frozen() -> Chain:
        return freeze(layer).then("sigmoid").then(pooling)

    def score() -> float:
        return lesson.likelihood(frozen())

    descend(lesson, name, layer, lesson.labelled, loss, score, _FRAME_RATE)
    return frozen()


class GruClassifier(nn.Module):
    def __init__(self, inputs: int, labels: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, _HIDDEN, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.head = nn.Linear(_HIDDEN, labels)

    def forward(self, frames: Tensor, lengths: Tensor) -> Tensor:
        is_frame = torch.arange(frames.shape[1], device=frames.device) < lengths[:, None]
        mean = (self.gru(frames)[0] * is_frame[..., None]).sum(dim=1) / lengths[:, None]
        logits: Tensor = self.head(self.dropout(mean))
        return logits

    def frozen(self) -> Chain:
        names = "weight_ih_l0", "bias_ih_l0", "weight_hh_l0", "bias_hh_l0"
        weights = (weights_of(self.gru.get_parameter(name)) for name in names)
        return (Chain().then("gru", *weights) + freeze(self.head)).then("sigmoid")


def _by_gru(lesson: Lesson, name: str, before: Chain, inputs: int) -> Chain:
    lesson.reseed(name)
    truth = lesson.catalogue.genres.truth
    network = GruClassifier(inputs, truth.shape[1])
    start_at_base_rates(network.head, truth[lesson.labelled])

    def loss(rows: Array) -> Tensor:
        frames, lengths = lesson.seen.sequences(rows)
        logits = network(tensor(before.run(frames)), tensor(lengths))
        return binary_cross_entropy_with_logits(logits, tensor(truth[rows]))

    def score() -> float:
        return lesson.likelihood(before + network.frozen())

    descend(lesson, name, network, lesson.labelled, loss, score, _GRU_RATE)
    return before + network.frozen()
