"""Ridge regression onto each trailer's relevance list."""

from itertools import product

import numpy as np

from workers.arrays import Array, unit
from workers.learning.algebra import in_parts, principal_axes, ridge
from workers.learning.frozen import Chain
from workers.learning.inputs import View
from workers.learning.learnt import Recommender
from workers.learning.lesson import Lesson
from workers.learning.recipes.raw import axes_of

_SIZE = 64
_ROWS_AT_ONCE = 2000
_PENALTIES = {View.PICTURES: (0.5, 2, 6, 15), View.YEAR: (1,), View.SYNOPSIS: (5, 30)}
# A list fades out around this share of the anchors, at this power of the affinity.
_LIST_SHARE, _LIST_EDGE = 0.07, 5
# Far more films have genres than audiences, so what comes by way of genres needs less caution.
_GENRE_TRUST, _GENRE_PENALTY = 1.5, 3
_NEIGHBOUR_LIKENESS = 0.02  # of a typical anchor's nearest other
_MEMORY_PENALTY = 0.05
# Items whose scores swing widely fill every top 10. At 1 all would swing alike.
_TEMPERING = 0.65


class _Lists:
    """Relevance lists among the anchors, shortened. Double centring takes popularity out."""

    def __init__(self, lesson: Lesson) -> None:
        self._teacher = teacher = lesson.teacher
        self.anchors = lesson.anchors[
            (teacher.is_known | (teacher.mark_counts > 0))[lesson.anchors]
        ]
        lists = self._whole(self.anchors)
        centred = lists - lists.mean(axis=0)
        self.items = principal_axes(centred - centred.mean(axis=1, keepdims=True), _SIZE)
        taught = self._short(lesson.taught)
        self._mean = np.average(taught, axis=0, weights=teacher.evidence[lesson.taught])
        self.taught = np.asarray(taught - self._mean, np.float32)

    def of(self, rows: Array) -> Array:
        return np.asarray(self._short(rows) - self._mean, np.float32)

    def _short(self, rows: Array) -> Array:
        batches = in_parts(rows, _ROWS_AT_ONCE)
        return np.concatenate([self._whole(each) @ self.items for each in batches])

    def _whole(self, rows: Array) -> Array:
        affinity = self._teacher.affinity(rows, self.anchors)
        length = 1 + int(_LIST_SHARE * len(self.anchors))
        edge = np.partition(affinity, -length, axis=1)[:, [-length]].clip(1e-3)
        odds = (affinity / edge) ** _LIST_EDGE
        return np.asarray(odds / (1 + np.abs(odds)))


def recommender(lesson: Lesson) -> Recommender:
    lists = _Lists(lesson)
    queries, guess = lists.of(lists.anchors), _regress(lesson, lists)
    to_item = ridge(queries, lists.items, np.ones(len(queries)))(np.full(queries.shape[1], 1e-2))
    guessed = guess(lesson.seen, lists.anchors)
    swing = np.linalg.qr(unit(guessed), "r") / len(guessed) ** 0.5
    remember = _Memory(lesson, lists.anchors)
    query = remember(guess, queries)
    item = remember(guess.linear(*to_item), lists.items)
    return Recommender(query=query.then("unit"), item=item.then("tempered", swing.T, _TEMPERING))


def _regress(lesson: Lesson, lists: _Lists) -> Chain:
    """The part of a list that genres explain comes from predicted genres, and the rest directly."""
    matrix, labels = lesson.seen.matrix, lesson.catalogue.genres
    rows, labelled = lesson.taught, lesson.labelled
    evidence, targets = lesson.teacher.evidence[rows], lists.taught
    genres = (labels.truth - labels.truth[labelled].mean(axis=0)) * labels.is_known[:, None]
    genres = genres.astype(np.float32)
    by_genre, _ = ridge(genres[rows], targets, evidence)(np.full(len(genres.T), _GENRE_PENALTY))
    explained = ridge(matrix[labelled], genres[labelled] @ by_genre, np.ones(len(labelled)))
    rest = ridge(matrix[rows], targets - genres[rows] @ by_genre, evidence)
    views = lesson.inputs.views

    def fit(chosen: dict[View, float]) -> Chain:
        # The validation films may bring just enough years or synopses for the final fit to use.
        penalties = lesson.seen.by_column({view: _PENALTIES[view][-1] for view in views} | chosen)
        both = zip(explained(penalties), rest(penalties), strict=True)
        return Chain().linear(*(_GENRE_TRUST * first + second for first, second in both))

    def closeness(chosen: dict[View, float]) -> float:
        checked = lesson.exam.queries
        return float((unit(fit(chosen)(lesson.seen, checked)) * lists.of(checked)).sum())

    grid = product(*(_PENALTIES[view] for view in views))
    options = (dict(zip(views, each, strict=True)) for each in grid)
    return fit(lesson.choose("ridge", options, closeness))


class _Memory:
    """Adds a narrow kernel's fit to what a linear guess misses of the anchors.

    So a film whose audience is known is placed by it, and so is any cut that looks the same,
    while a new film keeps the guess.
    """

    def __init__(self, lesson: Lesson, anchors: Array) -> None:
        self._known = lesson.seen.matrix[anchors]
        axes = axes_of(lesson, View.PICTURES)
        keys, identity = unit(self._known @ axes), np.eye(len(anchors), dtype=np.float32)
        nearest = np.median((keys @ keys.T - 2 * identity).max(axis=1))
        sharpness = np.log(_NEIGHBOUR_LIKENESS) / min(nearest - 1, -0.01)
        self._widen = Chain().then("with_likeness", axes, keys, sharpness)
        self._kernel = self._widen.run(self._known)[:, -len(anchors) :] + _MEMORY_PENALTY * identity

    def __call__(self, guess: Chain, truth: Array) -> Chain:
        memory = np.linalg.solve(self._kernel, truth - guess.run(self._known))
        matrix, offset = guess.layers[-1].weights
        return self._widen.linear(np.vstack([matrix, memory]), offset)
