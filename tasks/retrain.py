"""The cycle: snapshot, train, evaluate, gate, build vectors, swap."""

from collections.abc import Callable
from functools import partial

from schemas.learning import Report
from storage import labels, models, pointer, trainings
from storage.database import transaction
from storage.models import Model
from storage.pointer import Pointer
from storage.trainings import Run
from tasks import serving, snapshot, versions
from workers.learning import cycle
from workers.learning.catalogue import Catalogue
from workers.learning.cycle import Candidate
from workers.learning.recipes.descent import wherever_it_fits

Progress = Callable[[str, float], None]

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
    if reason := catalogue.shortfall():
        winner = incumbent
    else:
        must_compare = run.compare or last.edition_id != incumbent.edition_id
        earlier = None if must_compare else versions.report(last)
        candidate = wherever_it_fits(partial(_train, run, catalogue, incumbent, earlier, progress))
        built = _store(run, candidate, incumbent.edition_id)
        serving.fill(built, _span(progress, 0.9, 1, "Building vectors"))
        winner, reason = built if candidate.has_passed else incumbent, candidate.reason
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
    return cycle.train(
        catalogue,
        versions.weights(incumbent),
        earlier=earlier,
        seed=run.seed,
        progress=lambda step, share: _span(progress, 0.05, 0.9, step)(share),
    )


def _store(run: Run, candidate: Candidate, edition_id: int) -> Model:
    learnt = candidate.learnt
    folder = versions.save(run.token, learnt, candidate.report)
    score_map = learnt.similarity.score_map if learnt.similarity else None
    thresholds = learnt.genres.thresholds if learnt.genres else None
    with transaction() as db:
        built = models.create(db, edition_id, folder, score_map, thresholds)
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
