"""A held-out test of rankings, as `similar` would give them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from schemas.learning import Source, Split
from workers.arrays import Array
from workers.learning.relevance import Relevance, relevant

if TYPE_CHECKING:
    from workers.learning.catalogue import Catalogue

_MOST_QUERIES, _MOST_CANDIDATES = 600, 2048
_DEEPEST = 100
_TOP = 10


@dataclass(frozen=True)
class Exam:
    """Scores are given to it with a row for each query and a column for each candidate."""

    queries: Array
    candidates: Array
    is_allowed: Array  # another film of the same kind
    is_judged: Array
    is_relevant: Array
    depths: Array  # how far down each query's ranking a film counts as found

    @classmethod
    def of(cls, catalogue: Catalogue, relevance: Relevance, split: Split) -> Self:
        """Films that are more held out than `split` take no part, not even as candidates."""
        open_splits = list(Split)[: list(Split).index(split) + 1]
        pool = catalogue.one_a_film(catalogue.rows(*open_splits))
        pool = np.random.default_rng(0).permutation(pool)
        known = pool[relevance.is_known[pool]]
        queries = known[np.isin(known, catalogue.rows(split))][:_MOST_QUERIES]
        by_marks = relevance.source is Source.MARKS
        if by_marks:
            known = pool[np.argsort(-abs(relevance.marks[queries]).sum(axis=0)[pool], stable=True)]
        candidates = known[:_MOST_CANDIDATES]
        is_allowed = (queries[:, None] != candidates) & (
            catalogue.is_video[queries, None] == catalogue.is_video[candidates]
        )
        affinity = relevance.affinity(queries, candidates) * is_allowed
        if by_marks:
            # Editors mark what the served model shows them, so finding those again would prove
            # nothing. The test is to put the good ones above the bad.
            is_judged, is_relevant = affinity != 0, affinity > 0
            depths = is_relevant.sum(axis=1)
        else:
            is_judged, is_relevant = is_allowed, relevant(affinity)
            depths = (is_allowed.sum(axis=1) // 10).clip(1, _DEEPEST)
        can_fail = is_relevant.any(axis=1) & (is_judged != is_relevant).any(axis=1)
        rows = (each[can_fail] for each in (is_allowed, is_judged, is_relevant, depths))
        return cls(queries[can_fail], candidates, *rows)

    def recalls(self, scores: Array) -> Array:
        """For each query, the relevant films within its depth, out of the most there could be."""
        found = self._ranked(scores) & (self._reach() < 1)
        return np.asarray(found.sum(axis=1) / self.is_relevant.sum(axis=1).clip(max=self.depths))

    def recall(self, scores: Array) -> float:
        return float(self.recalls(scores).sum() / max(len(self.queries), 1))

    def soft_recall(self, scores: Array) -> float:
        """With no sharp edge at the depth, so that a few queries choose settings more surely."""
        found = (self._ranked(scores) / (1 + np.square(self._reach()))).sum(axis=1)
        return float(np.sum(found / self.is_relevant.sum(axis=1)) / max(len(self.queries), 1))

    def coverage(self, scores: Array) -> float:
        """The share of the candidates that are in some query's top 10."""
        best = np.argsort(np.where(self.is_allowed, -scores, np.inf), axis=1)[:, :_TOP]
        return len(np.unique(best)) / len(self.candidates)

    def _ranked(self, scores: Array) -> Array:
        """Whether each film is relevant, best first."""
        order = np.argsort(np.where(self.is_judged, -scores, np.inf), axis=1)
        return np.take_along_axis(self.is_relevant, order, axis=1)

    def _reach(self) -> Array:
        return np.divide(np.arange(len(self.candidates)), self.depths[:, None], dtype=np.float32)
