"""Training recipes side by side, fusing those that help, and fitting the winners once more."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from scipy.special import logit

from schemas.learning import Split
from workers.arrays import Array
from workers.learning import fusion, labelling
from workers.learning.audience import training
from workers.learning.audience.exam import Exam, opinion_of
from workers.learning.audience.model import LEAST_VIEWERS, Audience
from workers.learning.frozen import Chain
from workers.learning.inputs import View
from workers.learning.learnt import Genres, Learnt, Recommender, Similarity
from workers.learning.lesson import Lesson
from workers.learning.recipes import (
    embedding,
    kernel,
    logistic,
    raw,
    regressors,
    relearning,
    ridge,
    sequences,
)

MOST_DIMENSIONS = 512

_LEAST_RECALL_GAIN, _LEAST_LIKELIHOOD_GAIN = 1e-3, 1e-4
# What `similar` shows for a typical pair of films, and for a typical best match.
_TYPICAL_SCORE, _BEST_SCORE = 0.1, 0.9
_FILMS_FOR_SCORE_MAP = 1000

Part = TypeVar("Part")
Begin = Callable[[str], None]  # is told each recipe's name

_REGRESSORS = {
    "deep network": regressors.deep,
    "autoencoder": regressors.autoencoder,
    "double autoencoder": regressors.double_autoencoder,
}
_LOSSES = {
    "triplet": relearning.triplet,
    "hardest triplet": relearning.hardest_triplet,
    "contrastive": relearning.contrastive,
}
CLASSIFIERS: dict[str, Callable[[Lesson], Chain]] = {
    "middle frame": sequences.middle_frame,
    "average": sequences.average,
    "GRU on scores": sequences.gru_on_scores,
    "GRU on features": sequences.gru_on_features,
    "embedding": embedding.classifier,
    "logistic": logistic.classifier,
    "kernel ridge": kernel.classifier,
}


def recommenders(views: Collection[View]) -> dict[str, Callable[[Lesson], Recommender]]:
    def regressed(name: str, lesson: Lesson) -> Recommender:
        return lesson.shared(_REGRESSORS[name]).recommender

    return {
        **{f"raw {view}": partial(raw.recommender, view=view) for view in views},
        "embedding": embedding.recommender,
        **{name: partial(regressed, name) for name in _REGRESSORS},
        **{name: partial(relearning.relearn, name=name, loss=f) for name, f in _LOSSES.items()},
        "ridge": ridge.recommender,
    }


@dataclass(frozen=True)
class Outcome(Generic[Part]):
    part: Part
    validation: dict[str, dict[str, float]]
    weights: dict[str, float]


def of_similarity(
    lesson: Lesson, final: Lesson, names: Collection[str], begin: Begin
) -> Outcome[Similarity]:
    recipes, exam = recommenders(lesson.inputs.views), lesson.exam
    scores, spreads, sizes, validation = {}, {}, {}, {}
    for name in names:
        begin(name)
        trained = recipes[name](lesson)
        ranking = lesson.ranking(trained)
        spreads[name] = _spread(ranking)
        scores[name] = ranking / spreads[name]
        sizes[name] = trained.item(lesson.seen, lesson.rows[:1]).shape[1]
        validation[name] = {"recall": exam.recall(ranking), "coverage": exam.coverage(ranking)}
        if name in _REGRESSORS:
            validation[name] |= lesson.shared(_REGRESSORS[name]).measures

    def fits(chosen: Collection[str]) -> bool:
        return bool(sum(sizes[name] for name in chosen) <= MOST_DIMENSIONS)

    weights = fusion.mix(scores, exam.soft_recall, _LEAST_RECALL_GAIN, fits)
    fused = fusion.blend(scores, weights)
    validation["fused"] = {"recall": exam.recall(fused), "coverage": exam.coverage(fused)}
    begin("the fused recommender")
    members = [(recipes[name](final), weight / spreads[name]) for name, weight in weights.items()]
    part = Similarity(inputs=final.inputs, members=members, score_map=_score_map(final, members))
    return Outcome(part, validation, weights)


def of_genres(
    lesson: Lesson, final: Lesson, names: Collection[str], begin: Begin
) -> Outcome[Genres]:
    labels = lesson.catalogue.genres
    truth, scores = labels.truth[lesson.checked], {}
    for name in names:
        begin(name)
        scores[name] = CLASSIFIERS[name](lesson)(lesson.seen, lesson.checked)
    weights = fusion.mix(scores, partial(labelling.log_likelihood, truth), _LEAST_LIKELIHOOD_GAIN)
    fused = fusion.blend(scores, weights)
    begin("the fused classifier")
    part = Genres(
        inputs=final.inputs,
        members=[(CLASSIFIERS[name](final), weight) for name, weight in weights.items()],
        thresholds=dict(zip(labels.names, labelling.best_thresholds(truth, fused), strict=True)),
    )
    validation = {
        name: labelling.measures(truth, each, labelling.best_thresholds(truth, each))
        for name, each in (scores | {"fused": fused}).items()
    }
    return Outcome(part, validation, weights)


def of_audience(lesson: Lesson, begin: Begin) -> Outcome[Audience | None]:
    """There is one recipe. It learns nothing from the validation films but its calibration."""
    catalogue, turnout = lesson.catalogue, lesson.catalogue.turnout
    if turnout is None or not catalogue.can_teach(turnout.sizes >= LEAST_VIEWERS):
        return Outcome(None, {}, {})
    if not (exam := Exam.of(catalogue, turnout, Split.VALIDATION)).questions:
        return Outcome(None, {}, {})
    begin(training.NAME)
    part = training.train(lesson, turnout, exam)
    validation = {
        name: exam.marks(*opinion_of(learnt, catalogue, turnout)).means()
        for name, learnt in (("raw", Learnt()), (training.NAME, Learnt(audience=part)))
    }
    return Outcome(part, validation, {training.NAME: 1})


def _spread(ranking: Array) -> float:
    """How far one query's scores differ. What they all share does not change its ranking."""
    return max(float(ranking.std(axis=1).mean()), 1e-3) if ranking.size else 1.0


def _score_map(lesson: Lesson, members: list[tuple[Recommender, float]]) -> tuple[float, float]:
    """The slope and offset of the logistic curve that gives the typical and the best score."""
    rows = np.random.default_rng(0).permutation(lesson.catalogue.one_a_film(lesson.rows))
    rows = rows[:_FILMS_FOR_SCORE_MAP]
    scores = np.sum([f * each.scores(lesson.seen, rows, rows) for each, f in members], axis=0)
    np.fill_diagonal(scores, np.nan)
    typical, best = np.nanmedian(scores), np.median(np.nanmax(scores, axis=1))
    slope = (logit(_BEST_SCORE) - logit(_TYPICAL_SCORE)) / max(best - typical, 1e-3)
    return slope, logit(_TYPICAL_SCORE) - slope * typical
