"""A snapshot of the catalogue, and which of its labels can teach and which can judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.sparse import csr_array, dok_array

from schemas.findings import Kind
from schemas.learning import Source, Split
from workers.arrays import Array
from workers.learning.audience.crowd import Crowd
from workers.learning.audience.turnout import ELSEWHERE, Turnout
from workers.learning.features import Features, genre_rows
from workers.learning.ranking import Exam
from workers.learning.relevance import Relevance
from workers.models import prompts

LEAST_AT_GATE = 10
ENOUGH_FOR_GATE = 12 * LEAST_AT_GATE  # in all, of which about a tenth go to the gate

_LEAST_FILMS = 20
_MOST_GENRES = 200
_LEAST_TO_LEARN = {Split.TRAINING: 10, Split.VALIDATION: 2}
_PROMPTS_TAKEN = 2  # a trailer's likeliest stand in for its genres


@dataclass(frozen=True)
class Entry:
    film: int
    kind: Kind
    split: Split
    genres: Sequence[str] = ()


@dataclass(frozen=True)
class GenreLabels:
    source: Source
    names: list[str]
    truth: Array  # a row for each trailer, and a column for each name

    @property
    def is_known(self) -> Array:
        return np.asarray(self.truth.any(axis=1))


class Catalogue:
    """`crowd` names films as the entries do. `marks` say whether two are a good match."""

    def __init__(
        self,
        features: Features,
        entries: Sequence[Entry],
        crowd: Crowd | None = None,
        marks: Sequence[tuple[int, int, bool]] = (),
    ) -> None:
        self.features = features
        self.films = np.array([each.film for each in entries])
        self.is_video = np.array([each.kind is Kind.VIDEO for each in entries])
        self._entries, self._marks = entries, marks
        self._splits = np.array([each.split for each in entries], str)
        self.turnout = Turnout(self._by_row(crowd), len(entries)) if crowd and entries else None

    def rows(self, *splits: Split) -> Array:
        return np.flatnonzero(np.isin(self._splits, splits))

    def one_a_film(self, rows: Array) -> Array:
        """The last of each film's trailers, so that no film counts twice in a measure."""
        places = np.unique(self.films[rows][::-1], return_index=True)[1]
        return np.sort(rows[::-1][places])

    def sample(self, split: Split, is_known: Array, most: int) -> Array:
        """A row for each of its films that has labels, thinned evenly to at most so many."""
        rows = self.one_a_film(self.rows(split))
        rows = rows[is_known[rows]]
        return rows[:: 1 + len(rows) // most]

    def count(self, split: Split, is_known: Array | None = None) -> int:
        rows = self.rows(split)
        return len(self.one_a_film(rows if is_known is None else rows[is_known[rows]]))

    def shortfall(self) -> str | None:
        """Why nothing can be trained, if so."""
        films = len(set(self.films))
        if films < _LEAST_FILMS:
            return (
                f"Learning from films needs {_LEAST_FILMS} analysed films, and there are {films}."
            )
        if not self.can_teach(self.genres.is_known) or not np.ptp(self.features.joined(), 0).any():
            return "Too many of the films are copies of each other, or await `matinee reanalyse`."
        return None

    def can_teach(self, is_known: Array) -> bool:
        return all(self.count(split, is_known) >= n for split, n in _LEAST_TO_LEARN.items())

    def can_judge(self, is_known: Array) -> bool:
        return self.can_teach(is_known) and self.count(Split.GATE, is_known) >= LEAST_AT_GATE

    @cached_property
    def genres(self) -> GenreLabels:
        """Those to learn from: the team's own, or failing those the text prompts'."""
        own = self.own_genres
        return own if self.can_teach(own.is_known) else self._prompt_genres

    @cached_property
    def own_genres(self) -> GenreLabels:
        """Spellings that differ only in case are one genre, under the commonest."""
        spellings = Counter(genre for each in self._entries for genre in each.genres)
        commonest: dict[str, str] = {}
        for genre, _ in spellings.most_common():
            commonest.setdefault(genre.casefold(), genre)
        names = sorted(list(commonest.values())[:_MOST_GENRES], key=str.casefold)
        truth = genre_rows(names, [each.genres for each in self._entries]) > 0
        return GenreLabels(Source.GENRES, names, truth)

    @cached_property
    def teacher(self) -> Relevance:
        """What similarity is learnt from. Viewings too few to judge by yield to genres that can."""
        by_viewings, by_genres = self._by_viewings, self._by(self.genres)
        if self.judge is by_viewings:
            return by_viewings
        has_enough_genres = self.can_judge(self.own_genres.is_known)
        is_usable = self.can_teach(by_viewings.is_known) and not has_enough_genres
        return by_viewings if is_usable else by_genres

    @cached_property
    def judge(self) -> Relevance | None:
        """What similarity is judged by: only ever the team's own labels."""
        nothing = [np.zeros(0, int)] * len(self._entries)
        by_marks = Relevance.of(Source.MARKS, nothing, self._marked)
        for each in (self._by_viewings, by_marks, self._by(self.own_genres)):
            if self.can_judge(each.is_known) and self._gate_queries(each) >= LEAST_AT_GATE:
                return each
        return None

    def _by_row(self, crowd: Crowd) -> Crowd:
        rows = self.one_a_film(np.arange(len(self.films)))
        row_of = np.full(max(self.films.max(), crowd.films.max()) + 2, ELSEWHERE, np.int32)
        row_of[self.films[rows]] = rows
        return replace(crowd, films=row_of[crowd.films])

    def _gate_queries(self, relevance: Relevance) -> int:
        return len(Exam.of(self, relevance, Split.GATE).queries)

    def _by(self, genres: GenreLabels) -> Relevance:
        return Relevance.of(genres.source, list(map(np.flatnonzero, genres.truth)), self._marked)

    @cached_property
    def _by_viewings(self) -> Relevance:
        by_row = self.turnout.fans() if self.turnout else [np.zeros(0, int)] * len(self.films)
        by_film = dict(zip(self.films, by_row, strict=True))  # a film's last row has them
        fans = [by_film[film] for film in self.films]
        return Relevance.of(Source.VIEWINGS, fans, self._marked)

    @cached_property
    def _prompt_genres(self) -> GenreLabels:
        logits = self.features.prompts
        truth = logits > np.sort(logits, axis=1)[:, [-_PROMPTS_TAKEN - 1]]
        return GenreLabels(Source.PROMPTS, prompts.GENRES, truth)

    @cached_property
    def _marked(self) -> csr_array:
        rows_of: dict[int, list[int]] = {}
        for row, film in enumerate(self.films):
            rows_of.setdefault(film, []).append(row)
        marked = dok_array((len(self.films), len(self.films)), dtype=np.float32)
        for film, other, is_good in self._marks:
            for row, column in product(rows_of.get(film, []), rows_of.get(other, [])):
                marked[row, column] = marked[column, row] = 1 if is_good else -1
        return csr_array(marked)
