"""A held-out test of rankings, as `similar` would give them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from schemas.learning import Source, Split
from workers.arrays import Array
from workers.learning.catalogue import Catalogue
from workers.learning.relevance import Relevance, relevant

_MOST_QUERIES, _MOST_CANDIDATES = 600, 2048
_DEEPEST = 100
_TOP = 10


@dataclass(frozen=True)
class Exam:
    """Scores are given to it with a row for each query and a column for each candidate."""

    queries: Array
    candidates: Array
    is_allowed: Array  # another film of the same kind
    is_relevant: Array

    @classmethod
    def of(cls, catalogue: Catalogue, relevance: Relevance, split: Split) -> Self:
        """Films that are more held out than `split` take no part, not even as candidates."""
        random = np.random.default_rng(0)
        open_splits = list(Split)[: list(Split).index(split) + 1]
        pool = random.permutation(catalogue.one_a_film(catalogue.rows(*open_splits)))
        known = pool[relevance.is_known[pool]]
        queries = known[np.isin(known, catalogue.rows(split))][:_MOST_QUERIES]
        if relevance.source is Source.MARKS:  # few films have any, so the others make up the field
            known = pool[np.argsort(-abs(relevance.marks[queries]).sum(axis=0)[pool], stable=True)]
        candidates = known[:_MOST_CANDIDATES]
        is_allowed = (queries[:, None] != candidates) & (
            catalogue.kinds[queries, None] == catalogue.kinds[candidates]
        )
        is_relevant = relevant(relevance.affinity(queries, candidates) * is_allowed)
        answerable = is_relevant.any(axis=1)
        return cls(queries[answerable], candidates, is_allowed[answerable], is_relevant[answerable])

    @property
    def depth(self) -> int:
        return int(np.clip(len(self.candidates) // 10, 1, _DEEPEST))

    def recalls(self, scores: Array) -> Array:
        """For each query, the relevant films within `depth`, out of the most there could be."""
        hits = np.take_along_axis(self.is_relevant, self._best(scores, self.depth), axis=1)
        return np.asarray(hits.sum(axis=1) / self.is_relevant.sum(axis=1).clip(max=self.depth))

    def recall(self, scores: Array) -> float:
        return float(self.recalls(scores).sum() / max(len(self.queries), 1))

    def soft_recall(self, scores: Array) -> float:
        """With no sharp edge at `depth`, so that a few queries choose settings more surely."""
        order = np.argsort(-self._allowed(scores), axis=1)
        worth = 1 / (1 + np.square(np.arange(len(self.candidates)) / self.depth))
        found = np.take_along_axis(self.is_relevant, order, axis=1) @ worth
        return float(np.sum(found / self.is_relevant.sum(axis=1)) / max(len(self.queries), 1))

    def coverage(self, scores: Array) -> float:
        """The share of the candidates that are in some query's top 10."""
        return len(np.unique(self._best(scores, _TOP))) / len(self.candidates)

    def _allowed(self, scores: Array) -> Array:
        return np.where(self.is_allowed, scores, -np.inf)

    def _best(self, scores: Array, count: int) -> Array:
        count = min(count, len(self.candidates))
        return np.argpartition(-self._allowed(scores), count - 1, axis=1)[:, :count]
