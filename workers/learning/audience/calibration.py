"""Turning tastes into true chances, on films that the network has not seen."""

from collections.abc import Iterator

import numpy as np

from workers.arrays import Array
from workers.learning.algebra import ridge, sigmoid
from workers.learning.audience.exam import Exam, Opinion
from workers.learning.audience.model import LEAST_VIEWERS, TERMS, Attendance
from workers.learning.frozen import Chain

_FOLDS = 4
_CAUTIONS = (0.1, 1, 5)
_PENALTY = 0.1
_UNPENALISED = 1000  # a column this large needs so small a weight that the penalty spares it
_NEWTON_STEPS, _STRIDE = 12, 2  # a longer step could overshoot for good


def appeal(inputs: Array, sizes: Array, penalties: Array) -> Chain:
    """Gives the logarithm of the audience that a new film can expect."""
    logs, folds = np.log(sizes[:, None], dtype=np.float32), np.arange(len(sizes)) % _FOLDS
    guesses = np.zeros((len(_CAUTIONS), len(sizes)))

    def fits(is_used: Array, cautions: tuple[float, ...]) -> Iterator[Chain]:
        solve = ridge(inputs[is_used], logs[is_used], np.ones(is_used.sum()))
        return (Chain().linear(*solve(caution * penalties)) for caution in cautions)

    for fold in range(_FOLDS):
        for guess, fit in zip(guesses, fits(folds != fold, _CAUTIONS), strict=True):
            guess[folds == fold] = fit.run(inputs[folds == fold])[:, 0]
    best = int(np.square(guesses - logs.T).sum(axis=1).argmin())
    has_run = sizes >= LEAST_VIEWERS
    guess = guesses[best, has_run]
    slope = max(np.cov(guess, logs[has_run, 0])[0, 1] / (guess.var() + 1e-3), 0)
    offset = np.log(sizes[has_run].sum() / np.exp(slope * guess).sum())
    [whole] = fits(folds >= 0, _CAUTIONS[best : best + 1])
    return whole.linear(np.array([[slope]]), offset)


def calibrated(attendance: Attendance, exam: Exam, opinion: Opinion, sizes: Array) -> Attendance:
    """Fits the regression's few terms again, to viewers as they will be asked about."""
    terms = np.concatenate([attendance.terms(*each) for each in exam.told(opinion)], dtype=float)
    attended = np.concatenate([each.attended for each in exam.questions])
    weights = np.concatenate([each.weights for each in exam.questions])
    # A few hits among the validation films must not raise every chance.
    films = [each.film for each in exam.questions]
    luck = sizes[films].sum() / np.exp([opinion(film)[1] for film in films]).sum()
    weights[attended] /= luck
    # Appeal is calibrated already, on many more films, so its column serves for the intercept.
    column = TERMS.index("appeal")
    appeals, terms[:, column] = terms[:, column].copy(), _UNPENALISED
    found = dict(zip(TERMS, _logistic(terms, appeals, attended, weights).tolist(), strict=True))
    fitted = {"weights": found | {"appeal": 1}, "intercept": found["appeal"] * _UNPENALISED}
    return attendance.model_copy(update=fitted)


def _logistic(terms: Array, offsets: Array, truth: Array, weights: Array) -> Array:
    """By Newton's method, from the chance that all the rows share."""
    chances = np.full(len(truth), np.average(truth, weights=weights))
    logits, penalty = np.log(chances / (1 - chances)), _PENALTY * np.eye(terms.shape[1])
    for _ in range(_NEWTON_STEPS):
        curvature = weights * chances * (1 - chances)
        pull = curvature * (logits - offsets) + weights * (truth - chances)
        found = np.linalg.solve((terms.T * curvature) @ terms + penalty, terms.T @ pull)
        logits = logits + (terms @ found + offsets - logits).clip(-_STRIDE, _STRIDE)
        chances = sigmoid(logits)
    return np.asarray(found)
