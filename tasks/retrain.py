"""The cycle: snapshot, train, evaluate, gate, build vectors, swap."""

import hashlib
from collections.abc import Callable
from functools import partial

from schemas.errors import ModelUnavailableError
from schemas.learning import Report
from storage import labels, models, neighbours, pointer, trainings
from storage.database import transaction
from storage.models import Model
from storage.pointer import Pointer
from storage.trainings import Run
from tasks import serving, snapshot, versions
from tasks.caption_lessons import Lessons
from workers.captions import training
from workers.captions.training import Outcome
from workers.learning import cycle
from workers.learning.candidate import Candidate
from workers.learning.catalogue import Catalogue
from workers.learning.learnt import Learnt
from workers.learning.recipes.descent import wherever_it_fits

Progress = Callable[[str, float], None]

_CAPTIONS_BEGIN, _TRAINING_ENDS = 0.5, 0.9  # shares of the progress
_AFTER_REANALYSIS = (
    "The features have changed, so what is refused falls back to untrained version {}."
)


def retrain(run: Run, progress: Progress) -> None:
    with transaction() as db:
        before, digests, last = pointer.hold(db), labels.digests(db), models.every(db)[-1]
        # After a reanalysis, the served model's features are no longer made, so it cannot stay.
        must_move = before.is_behind and not pointer.lacking(db)
    incumbent = before.wanted if must_move else before.served
    catalogue = snapshot.take(incumbent, _span(progress, 0, 0.05, "Reading the catalogue"))
    must_compare = run.compare or last.edition_id != incumbent.edition_id
    earlier = None if must_compare else versions.report(last)
    candidate = wherever_it_fits(partial(_train, run, catalogue, incumbent, earlier, progress))
    winner, reason = incumbent, " ".join(filter(None, [candidate.reason, catalogue.shortfall()]))
    if not candidate.is_empty:
        built = _store(run, candidate, incumbent.edition_id)
        serving.fill(built, _span(progress, _TRAINING_ENDS, 1, "Building vectors"))
        if candidate.has_passed:
            progress("Indexing vectors", 1)
            neighbours.build(built.version)
            winner = built
    versions.prune()
    with serving.ready_to_serve(winner) as (db, now):
        if winner != before.served and (obstacle := _obstacle(before, now)):
            # These labels still count as new, so that the schedule tries again.
            unchanged = trainings.last_labels(db)
            trainings.finish(db, run, f"{obstacle} {reason}", promoted=False, labels=unchanged)
            return
        if winner != before.served:
            pointer.move(db, winner, pin=False)
        if must_move:
            reason = f"{_AFTER_REANALYSIS.format(incumbent.version)} {reason}"
        trainings.finish(db, run, reason, promoted=winner != incumbent, labels=digests)


def _train(
    run: Run, catalogue: Catalogue, incumbent: Model, earlier: Report | None, progress: Progress
) -> Candidate:
    served, lessons = versions.weights(incumbent), Lessons()
    refused = earlier.refused_captions if earlier and earlier.seed == run.seed else None
    learnt_from = served.captions.lesson if served.captions else None
    has_news = lessons and lessons.digest not in (refused, learnt_from)
    if catalogue.shortfall():
        candidate = Candidate(Learnt(), served, Report(seed=run.seed))
    else:
        end = _CAPTIONS_BEGIN if has_news else _TRAINING_ENDS
        candidate = cycle.train(
            catalogue,
            served,
            earlier=earlier,
            seed=run.seed,
            progress=lambda step, share: _span(progress, 0.05, end, step)(share),
        )
    if has_news:
        taught = _train_captioner(lessons, served, run.seed, progress)
        part = taught.captioner and taught.captioner.model_copy(update={"lesson": lessons.digest})
        refused = lessons.digest if part and not taught.report.gate.passed else None
        candidate = candidate.with_captions(part, taught.report, taught.curve)
    candidate.report.refused_captions = refused
    return candidate


def _train_captioner(lessons: Lessons, served: Learnt, seed: int, progress: Progress) -> Outcome:
    reading = _span(progress, _CAPTIONS_BEGIN, 0.6, "Reading captioned pictures")
    try:
        examples = list(lessons.examples(reading))
    except ModelUnavailableError as error:  # which is no reason to lose the other parts
        return training.untrained(str(error).rstrip("."))
    teaching = _span(progress, 0.6, _TRAINING_ENDS, "Training the captioner")
    return training.train(examples, served.captions, seed=seed, progress=teaching)


def _store(run: Run, candidate: Candidate, edition_id: int) -> Model:
    learnt = candidate.learnt
    folder = versions.save(run.token, learnt, candidate.report)
    score_map = learnt.similarity.score_map if learnt.similarity else None
    thresholds = learnt.genres.thresholds if learnt.genres else None
    captioner = hashlib.sha256(learnt.captions.to_bytes()).hexdigest() if learnt.captions else None
    with transaction() as db:
        built = models.create(db, edition_id, folder, score_map, thresholds, captioner)
        trainings.note(db, run, version=built.version)
    return built


def _obstacle(before: Pointer, now: Pointer) -> str | None:
    if now.is_pinned:
        return f"Version {now.served.version} stays, since it is pinned."
    if now.served != before.served:
        return f"Version {now.served.version} stays, since it came in during the training."
    return None


def _span(progress: Progress, start: float, end: float, step: str) -> Callable[[float], None]:
    return lambda share: progress(step, start + share * (end - start))
