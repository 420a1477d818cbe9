"""Kernel ridge regression of all genres together, so that a rare one borrows from its kin."""

from functools import cache

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from workers.arrays import Array, unit
from workers.learning.frozen import Chain
from workers.learning.inputs import View
from workers.learning.lesson import MOST_ANCHORS, Lesson
from workers.learning.recipes.descent import base_logits, minimise, tensor, weights_of

_PENALTIES = (0.5, 1.5, 4, 10)
_MOST_ROWS = 20_000
_METADATA_SCALE = 0.5


def classifier(lesson: Lesson) -> Chain:
    rows = np.random.default_rng(lesson.seed).permutation(lesson.labelled)[:_MOST_ROWS]
    truth = lesson.catalogue.genres.truth[rows]
    targets = ((truth - truth.mean(axis=0)) / (truth.std(axis=0) + 0.05)).astype(np.float32)
    kernel, features = _features(lesson, rows)
    strengths, moments = np.square(features).sum(axis=0)[:, None], features.T @ targets

    @cache
    def fit(penalty: float) -> Chain:
        # The mixtures of genres that the features show clearly are held back least.
        clarity, mixtures = np.linalg.eigh(
            moments.T @ (moments * strengths / (strengths + penalty) ** 2)
        )
        shrinking = 1 / (strengths + penalty / np.sqrt(clarity / (clarity.mean() or 1) + 1e-3))
        matrix = moments @ mixtures * shrinking
        leverage = np.square(features) @ shrinking + 1 / len(rows)
        left_out = (features @ matrix - leverage * (targets @ mixtures)) / (1 - leverage)
        slopes, offsets = _calibration(left_out @ mixtures.T, truth)
        return kernel.linear(matrix @ mixtures.T * slopes, offsets).then("sigmoid")

    return fit(lesson.choose("kernel", _PENALTIES, lambda each: lesson.likelihood(fit(each))))


def _features(lesson: Lesson, rows: Array) -> tuple[Chain, Array]:
    """By Nyström's method on some of the rows, centred and uncorrelated, with the chain to them."""
    scale = lesson.seen.by_column({View.PICTURES: 1}, _METADATA_SCALE).astype(np.float32)
    chain = Chain().then("kernel", scale, unit(lesson.seen.matrix[rows[:MOST_ANCHORS]] * scale))
    likeness = tensor(chain(lesson.seen, rows))
    among = likeness[:MOST_ANCHORS].double()
    root = torch.linalg.cholesky(among + 1e-2 * torch.eye(len(among), device=among.device))
    whitening, mean = torch.linalg.inv(root.float()).T, likeness.mean(dim=0)
    whitened = (likeness - mean) @ whitening
    axes = torch.linalg.eigh(whitened.T @ whitened).eigenvectors
    matrix, features = (each.cpu().numpy() for each in (whitening @ axes, whitened @ axes))
    return chain.linear(matrix, -weights_of(mean) @ matrix), features


def _calibration(guesses: Array, truth: Array) -> tuple[Array, Array]:
    """For each genre, the logistic curve from a guess to a probability."""
    given, wanted = tensor(guesses), tensor(truth)
    offsets = tensor(base_logits(truth)).requires_grad_()
    log_slopes = torch.zeros_like(offsets, requires_grad=True)

    def loss() -> torch.Tensor:
        logits = given * (1 + log_slopes).exp() + offsets
        error = binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        return (error + log_slopes.square().sum()).div(len(truth))

    minimise([log_slopes, offsets], loss)
    return np.exp(1 + weights_of(log_slopes)), weights_of(offsets)
