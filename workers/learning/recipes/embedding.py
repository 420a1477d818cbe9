"""The embedding network: joined features in, genres out. Its last hidden layer is the embedding."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from workers.arrays import Array
from workers.learning.frozen import Chain
from workers.learning.learnt import Recommender
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import descend, freeze, start_at_base_rates, tensor

SIZE = 64
DISTANCE = "distance"  # the name of the setting

_HIDDEN = 256


class Distance(StrEnum):
    COSINE = "cosine"
    EUCLIDEAN = "euclidean"


@dataclass(frozen=True)
class Embedding:
    classifier: Chain
    embed: Chain  # centred, and at length 1 for the cosine
    distance: Distance

    @property
    def recommender(self) -> Recommender:
        if self.distance is Distance.COSINE:
            return Recommender(query=self.embed, item=self.embed)
        return Recommender(query=self.embed.with_one(SIZE), item=self.embed.then("with_norm"))

    def similarities(self, anchors: Array) -> Chain:
        """From an embedding to its similarity, between 0 and 1, with each of these."""
        if self.distance is Distance.COSINE:
            return Chain().linear(anchors.T / 2, 0.5)
        return Chain().then("nearness", anchors, 2 * np.linalg.norm(anchors, axis=1).max() + 1e-6)


def train(lesson: Lesson) -> Embedding:
    lesson.reseed("embedding")
    matrix, truth = lesson.seen.matrix, lesson.catalogue.genres.truth
    body = nn.Sequential(
        nn.Dropout(0.3),
        nn.Linear(matrix.shape[1], _HIDDEN),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Linear(_HIDDEN, SIZE),
    )
    head = nn.Linear(SIZE, truth.shape[1])
    start_at_base_rates(head, truth[lesson.labelled])
    network = nn.Sequential(body, head)

    def loss(rows: Array) -> Tensor:
        return binary_cross_entropy_with_logits(network(tensor(matrix[rows])), tensor(truth[rows]))

    def classifier() -> Chain:
        return freeze(network).then("sigmoid")

    def score() -> float:
        return lesson.likelihood(classifier())

    descend(lesson, "embedding", network, lesson.labelled, loss, score)
    centre = freeze(body)(lesson.seen, lesson.anchors).mean(axis=0)
    centred = freeze(body).linear(np.eye(SIZE), -centre)

    def embedding(distance: Distance) -> Embedding:
        embed = centred.then("unit") if distance is Distance.COSINE else centred
        return Embedding(classifier(), embed, distance)

    def recall(distance: Distance) -> float:
        return lesson.exam.soft_recall(lesson.ranking(embedding(distance).recommender))

    return embedding(lesson.choose(DISTANCE, Distance, recall))


def recommender(lesson: Lesson) -> Recommender:
    return lesson.shared(train).recommender


def classifier(lesson: Lesson) -> Chain:
    return lesson.shared(train).classifier
