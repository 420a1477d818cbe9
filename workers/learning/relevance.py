"""Which trailers belong together, by one source of labels and by editors' marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from schemas.learning import Source
from workers.arrays import Array

LEAST_FANS = 5  # for a film's audience to be a test of anything

_LONGEST_LIST = 20


@dataclass(frozen=True)
class Relevance:
    """Each array has a row for each trailer."""

    source: Source
    profiles: csr_array  # its viewers or its genres, at length 1
    marks: csr_array  # and a column for each: 1 for a good match, -1 for a bad one
    trust: Array  # in its profile, from 0 to 1
    is_known: Array  # well enough to judge a ranking by

    @classmethod
    def of(cls, source: Source, members: Sequence[Array], marks: csr_array) -> Self:
        """`members` are the numbers of each trailer's viewers, or of its genres."""
        counts = np.array([len(each) for each in members])
        names, columns = np.unique(np.concatenate(members), return_inverse=True)
        ones = csr_array(
            (np.ones(len(columns), np.float32), columns, np.append(0, counts.cumsum())),
            shape=(len(members), len(names)),
        )
        profiles = csr_array(diags_array(counts.clip(1) ** -0.5, dtype=np.float32) @ ones)
        if source is Source.VIEWINGS:
            trust, is_known = counts / (counts + LEAST_FANS), counts >= LEAST_FANS
        else:
            trust, is_known = np.sign(counts), counts > 0
        if source is Source.MARKS:
            is_known = (marks > 0).sum(axis=1) > 0
        return cls(source, profiles, marks, trust, is_known)

    def among(self, rows: Array) -> Self:
        """Without the marks that involve any other trailer."""
        only = diags_array(np.bincount(rows, minlength=len(self.trust)), dtype=np.float32)
        return replace(self, marks=csr_array(only @ self.marks @ only))

    @cached_property
    def mark_counts(self) -> Array:
        return np.asarray(abs(self.marks).sum(axis=1))

    @cached_property
    def evidence(self) -> Array:
        """How much each can teach, from 0 to 1."""
        return np.where(self.mark_counts, 1, self.trust)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys([self.source, *([Source.MARKS] if self.marks.nnz else [])]))

    def popularity(self, rows: Array) -> Array:
        """How many viewers, genres or good marks each has."""
        counted = self.marks > 0 if self.source is Source.MARKS else self.profiles
        return np.asarray(np.diff(counted.indptr)[rows], float)

    def affinity(self, rows: Array, columns: Array) -> Array:
        """The cosine of their profiles, unless an editor said otherwise."""
        shared = (self.profiles[rows] @ self.profiles[columns].T).toarray()
        marked = self.marks[rows][:, columns].tocoo()
        shared[marked.coords] = marked.data
        return np.asarray(shared)


def relevant(affinity: Array) -> Array:
    """Each row's list: its nearest tenth but at most 20, and any that tie with the last."""
    length = np.clip(affinity.shape[1] // 10, 1, _LONGEST_LIST)
    last = np.partition(affinity, -length, axis=1)[:, [-length]]
    return np.asarray((affinity >= last - 1e-6) & (affinity > 0))
