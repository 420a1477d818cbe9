"""From a catalogue and the served model to a candidate, its report and the gate's verdict."""

from collections.abc import Callable

import numpy as np

from schemas.learning import PartReport, Report, Source, Split
from workers.learning import contests, gate
from workers.learning.candidate import Candidate
from workers.learning.catalogue import Catalogue
from workers.learning.learnt import Learnt
from workers.learning.lesson import Lesson
from workers.learning.recipes import embedding
from workers.learning.recipes.descent import sharing_cores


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
    sources = catalogue.teacher.sources, [catalogue.genres.source]
    recommenders = list(contests.recommenders(lesson.inputs.views))
    classifiers = list(contests.CLASSIFIERS)
    labelled = int(np.sum(catalogue.genres.is_known | catalogue.teacher.is_known))
    winners = _still_winning(earlier, inputs, sources, labelled)
    if winners:
        recommenders = [name for name in recommenders if name in winners[0]]
        classifiers = [name for name in classifiers if name in winners[1]]
    steps = len(recommenders) + len(classifiers) + 4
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
            sources=sources[0],
            measure=f"recall of {(catalogue.judge or catalogue.teacher).source}",
            validation=similarity.validation,
            winners=winners[0] if winners else list(similarity.weights),
            weights=similarity.weights,
            gate=gate.judge_similarity(catalogue, learnt, served),
        ),
        genres=PartReport(
            sources=sources[1],
            measure="macro average precision",
            validation=genres.validation,
            winners=winners[1] if winners else list(genres.weights),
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
    earlier: Report | None, inputs: list[str], sources: tuple[list[Source], ...], labelled: int
) -> tuple[list[str], list[str]] | None:
    """With other kinds of input or label, or far more of them, other recipes may win."""
    if not (earlier and earlier.similarity and earlier.genres):
        return None
    is_alike = (earlier.inputs, (earlier.similarity.sources, earlier.genres.sources)) == (
        inputs,
        sources,
    )
    if is_alike and labelled < 2 * earlier.compared_on:
        return earlier.similarity.winners, earlier.genres.winners
    return None
