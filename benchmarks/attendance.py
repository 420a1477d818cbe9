"""The audience test of `films/`, which holds out films and not time, and its yardsticks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.films import Estimate, FilmsTest
from workers.arrays import Array

_LEAST_SEEN, _LEAST_SHARED = 5, 3
_ACTUAL, _PREDICTED = 5, 20
_YEARS_APART = 3
_BINS = 20


@dataclass(frozen=True)
class Answers:
    """A row for each test film."""

    chances: Array  # a column for each viewer
    by_count: Array  # places among the candidates, best first
    by_lift: Array


class AttendanceTest:
    def __init__(self, test: FilmsTest) -> None:
        self._test, self.viewers = test, test.viewers
        self._truth, self._seen = test.attended(test.queries), test.attended(test.candidates)

    def by_frequency(self) -> Answers:
        """Its comps are the most popular films."""
        popular = np.tile(np.argsort(-self._seen.sum(axis=1), stable=True), (len(self._truth), 1))
        return Answers(self._fitted([], []), popular, popular)

    def by_year(self) -> Answers:
        """How often the viewer saw films of about that year. Its comps are the nearest in time."""
        asked, known = self._test.years(self._test.queries), self._test.years(self._test.candidates)
        near, among = (np.exp(-np.abs(y[:, None] - known) / _YEARS_APART) for y in (asked, known))
        np.fill_diagonal(among, 0)
        rates = (k @ self._seen / k.sum(axis=1, keepdims=True) for k in (among, near))
        chances = self._fitted(*([np.log(each + 1e-3)] for each in rates))
        weighted = near * self._seen.sum(axis=1)
        return Answers(chances, np.argsort(-weighted, axis=1), np.argsort(-near, axis=1))

    def auc_per_viewer(self, answers: Answers) -> Estimate:
        pairs = zip(self._truth.T, answers.chances.T, strict=True)
        return Estimate.mean(
            [roc_auc_score(*each) for each in pairs if each[0].sum() >= _LEAST_SEEN]
        )

    def aucs_per_film(self, answers: Answers) -> Array:
        pairs = zip(self._truth, answers.chances, strict=True)
        return np.array([roc_auc_score(*each) for each in pairs])

    def log_losses(self, answers: Answers) -> Array:
        right = np.where(self._truth, answers.chances, 1 - answers.chances)
        return np.asarray(-np.log(right).mean(axis=1))

    def comps_found(self, answers: Answers) -> tuple[Estimate, Estimate]:
        """By count, and by lift against all viewers, among films with a few viewers in common."""
        shared = self._truth.astype(float) @ self._seen.T
        lifts = shared / self._seen.sum(axis=1) * (shared >= _LEAST_SHARED)

        def found(actual: Array, predicted: Array) -> Estimate:
            best = np.argsort(-actual, axis=1, stable=True)[:, :_ACTUAL, None]
            return Estimate.mean((best == predicted[:, None, :_PREDICTED]).sum(axis=(1, 2)))

        return found(shared, answers.by_count), found(lifts, answers.by_lift)

    def plot(self, answers: dict[str, Answers], file: Path) -> None:
        """Each point stands for equally many pairs of a viewer and a film."""
        figure = Figure((5, 4.6), layout="constrained")
        axes = figure.subplots()
        axes.plot([3e-4, 0.6], [3e-4, 0.6], color="lightgrey")
        for name, each in answers.items():
            bins = np.array_split(np.argsort(each.chances, axis=None), _BINS)
            points = [(each.chances.flat[b].mean(), self._truth.flat[b].mean()) for b in bins]
            axes.plot(*np.transpose(points), "o-", markersize=4, linewidth=1, label=name)
        axes.set(xscale="log", yscale="log", xlabel="Chance given", ylabel="Share who attended")
        axes.legend(frameon=False)
        figure.savefig(file, dpi=100)

    def _fitted(self, of_candidates: list[Array], of_queries: list[Array]) -> Array:
        """A logistic regression on the viewer's frequency and these, fitted on the candidates."""
        frequency = np.log(self._test.frequencies)

        def table(columns: list[Array], films: int) -> Array:
            return np.column_stack([np.tile(frequency, films), *(each.ravel() for each in columns)])

        fit = LogisticRegression().fit(table(of_candidates, len(self._seen)), self._seen.ravel())
        chances = fit.predict_proba(table(of_queries, len(self._truth)))[:, 1]
        return np.asarray(chances.reshape(self._truth.shape))
