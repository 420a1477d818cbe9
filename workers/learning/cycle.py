"""From a catalogue and the served model to a candidate, its report and the gate's verdict."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from schemas.learning import PartReport, Report, Source, Split
from workers.learning import contests, gate
from workers.learning.candidate import Candidate
from workers.learning.catalogue import Catalogue
from workers.learning.learnt import Learnt
from workers.learning.lesson import Lesson
from workers.learning.recipes import embedding
from workers.learning.recipes.descent import sharing_cores


class _Winners(NamedTuple):
    recommenders: list[str]
    classifiers: list[str]


@sharing_cores()
def train(
    catalogue: Catalogue,
    served: Learnt,
    *,
    earlier: Report | None = None,
    seed: int = 0,
    progress: Callable[[str, float], None] = lambda *_: None,
) -> Candidate:
    """Retrain the winners of the `earlier` report, or without one, compare every recipe."""
    lesson = Lesson(catalogue, seed)
    final, inputs = lesson.final(), [str(view) for view in lesson.inputs.views]
    recommenders = list(contests.recommenders(lesson.inputs.views))
    classifiers = list(contests.CLASSIFIERS)
    labelled = int(np.sum(catalogue.genres.is_known | catalogue.teacher.is_known))
    winners = _still_winning(earlier, catalogue, inputs, labelled)
    if winners:
        recommenders = [name for name in recommenders if name in winners.recommenders]
        classifiers = [name for name in classifiers if name in winners.classifiers]
    steps = len(recommenders) + len(classifiers) + 4  # two fusions, audiences and the gate
    shares = (step / steps for step in range(steps))

    def begin(kind: str) -> contests.Begin:
        return lambda name: progress(f"Training {kind}: {name}", next(shares))

    similarity = contests.of_similarity(lesson, final, recommenders, begin("similarity"))
    genres = contests.of_genres(lesson, final, classifiers, begin("genres"))
    audience = contests.of_audience(lesson, begin("audiences"))
    progress("At the gate", next(shares))
    learnt = Learnt(similarity=similarity.part, genres=genres.part, audience=audience.part)
    report = Report(
        seed=seed,
        compared=winners is None,
        compared_on=earlier.compared_on if earlier and winners else labelled,
        films={split: catalogue.count(split) for split in Split},
        inputs=inputs,
        distance=lesson.settings.get(embedding.DISTANCE),
        similarity=PartReport(
            sources=catalogue.teacher.sources,
            measure=f"recall of {(catalogue.judge or catalogue.teacher).source}",
            validation=similarity.validation,
            winners=winners.recommenders if winners else list(similarity.weights),
            weights=similarity.weights,
            gate=gate.judge_similarity(catalogue, learnt, served),
        ),
        genres=PartReport(
            sources=[catalogue.genres.source],
            measure="macro average precision",
            validation=genres.validation,
            winners=winners.classifiers if winners else list(genres.weights),
            weights=genres.weights,
            gate=gate.judge_genres(catalogue, learnt, served),
        ),
        audience=catalogue.turnout
        and PartReport(
            sources=[Source.ATTENDANCE],
            measure="AUC over viewers",
            validation=audience.validation,
            winners=list(audience.weights),
            weights=audience.weights,
            gate=gate.judge_audience(catalogue, catalogue.turnout, learnt, served),
        ),
        thresholds=genres.part.thresholds,
        curves=lesson.curves,
    )
    return Candidate(learnt, served, report)


def _still_winning(
    earlier: Report | None, catalogue: Catalogue, inputs: list[str], labelled: int
) -> _Winners | None:
    """With other kinds of input or label, or far more of them, other recipes may win."""
    if (
        earlier
        and earlier.similarity
        and earlier.genres
        and earlier.inputs == inputs
        and earlier.similarity.sources == catalogue.teacher.sources
        and earlier.genres.sources == [catalogue.genres.source]
        and labelled < 2 * earlier.compared_on
    ):
        return _Winners(earlier.similarity.winners, earlier.genres.winners)
    return None
