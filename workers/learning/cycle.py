"""From a catalogue and the served model to a candidate, its report and the gate's verdict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from schemas.learning import PartReport, Report, Source, Split
from workers.learning import contests, gate
from workers.learning.catalogue import Catalogue
from workers.learning.learnt import Learnt
from workers.learning.lesson import Lesson
from workers.learning.recipes import embedding
from workers.learning.recipes.descent import sharing_cores

_NAMES = {"similarity": "recommender", "genres": "genre classifier", "audience": "audience model"}


@dataclass(frozen=True)
class Candidate:
    learnt: Learnt
    report: Report

    @property
    def has_passed(self) -> bool:
        return any(part.gate.passed for part in self.report.parts.values())

    @property
    def reason(self) -> str:
        refusal = "was refused, and the served one goes on" if self.has_passed else "was refused"
        return " ".join(
            f"The {_NAMES[name]} {'passed' if part.gate.passed else refusal}: {part.gate.reason}."
            for name, part in self.report.parts.items()
        )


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
    # With other kinds of input or label, or far more of them, other recipes may win.
    if earlier and (
        earlier.inputs != inputs
        or (earlier.similarity.sources, earlier.genres.sources) != sources
        or labelled >= 2 * earlier.compared_on
    ):
        earlier = None
    if earlier:
        recommenders = [name for name in recommenders if name in earlier.similarity.winners]
        classifiers = [name for name in classifiers if name in earlier.genres.winners]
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
        compared=earlier is None,
        compared_on=earlier.compared_on if earlier else labelled,
        films={split: catalogue.count(split) for split in Split},
        inputs=inputs,
        distance=lesson.settings.get(embedding.DISTANCE),
        similarity=PartReport(
            sources=sources[0],
            measure=f"recall of {(catalogue.judge or catalogue.teacher).source}",
            validation=similarity.validation,
            winners=earlier.similarity.winners if earlier else list(similarity.weights),
            weights=similarity.weights,
            gate=gate.judge_similarity(catalogue, learnt, served),
        ),
        genres=PartReport(
            sources=sources[1],
            measure="macro average precision",
            validation=genres.validation,
            winners=earlier.genres.winners if earlier else list(genres.weights),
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
    return Candidate(_carrying_forward(learnt, served, report), report)


def _carrying_forward(learnt: Learnt, served: Learnt, report: Report) -> Learnt:
    """Where some parts passed, the served model's stand in for the others."""
    passed = {name for name, part in report.parts.items() if part.gate.passed}
    # If none did, it stays as whole as it can, for whoever wants to promote it by hand.
    kept = passed or {name for name, part in learnt if part}
    return served.model_copy(update={name: getattr(learnt, name) for name in kept})
