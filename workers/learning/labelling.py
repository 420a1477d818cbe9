"""Measures of multi-label scores. Each has a row for each film and a column for each label."""

import numpy as np

from workers.arrays import Array

_LEAST_TO_TUNE = 3  # films with a label, for its threshold to be chosen
_USUAL_THRESHOLD = 0.5


def average_precisions(truth: Array, scores: Array, draws: Array) -> Array:
    """The mean over the labels that occur, for each row of `draws`: how often each film counts."""
    totals, labels = np.zeros((2, len(draws)))
    for is_true, column in zip(truth.T, scores.T, strict=True):
        order = np.argsort(-column)
        ends = np.append(np.diff(column[order]) != 0, True)  # of each run of equal scores
        counted = draws[:, order]
        seen, found = (each.cumsum(axis=1)[:, ends] for each in (counted, counted * is_true[order]))
        gains = np.diff(found, axis=1, prepend=0)
        totals += (gains * found / seen.clip(1)).sum(axis=1) / found[:, -1].clip(1)
        labels += found[:, -1] > 0
    return np.asarray(totals / labels.clip(1))


def average_precision(truth: Array, scores: Array) -> float:
    return float(average_precisions(truth, scores, np.ones((1, len(truth))))[0])


def log_likelihood(truth: Array, scores: Array) -> float:
    return float(np.log(np.where(truth, scores, 1 - scores).clip(1e-6)).mean())


def best_thresholds(truth: Array, scores: Array) -> Array:
    """For each label, the one with the best F1."""
    order = np.argsort(-scores, axis=0)
    found = np.take_along_axis(truth, order, axis=0).cumsum(axis=0)
    best = (found / (np.arange(1, len(truth) + 1)[:, None] + found[-1])).argmax(axis=0)
    ranked = np.vstack([np.take_along_axis(scores, order, axis=0), np.zeros(truth.shape[1])])
    labels = np.arange(truth.shape[1])
    between = (ranked[best, labels] + ranked[best + 1, labels]) / 2
    return np.where(found[-1] >= _LEAST_TO_TUNE, between, _USUAL_THRESHOLD)


def measures(truth: Array, scores: Array, thresholds: Array) -> dict[str, float]:
    """Means over the labels that occur."""
    said = (scores >= thresholds)[:, truth.any(axis=0)]
    true = truth[:, truth.any(axis=0)]
    right = (said & true).sum(axis=0)
    return {
        "accuracy": float((said == true).mean()),
        "precision": float((right / said.sum(axis=0).clip(1)).mean()),
        "recall": float((right / true.sum(axis=0)).mean()),
        "average_precision": average_precision(truth, scores),
    }
