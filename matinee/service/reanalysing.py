"""Redoing analyses from the stored sources. The old features serve until all are replaced."""

from collections import defaultdict
from collections.abc import Sequence

from matinee.service import setup
from schemas.pipeline import Priority, State
from storage import catalogue, installation, plans
from storage.database import transaction
from tasks import dispatch
from tasks.pipeline import ANALYSERS, PIPELINE


def reanalyse(
    references: Sequence[str],
    stages: Sequence[str],
    detector_name: str | None,
    announce: setup.Announce,
) -> list[int]:
    """Redo what is out of date, and also what is named: these stages, of these trailers."""
    with transaction() as db:
        named = catalogue.resolve_all(db, references)
    if detector_name:
        detector = setup.choose_detector(detector_name, announce)
        # Committed first, so that whatever is claimed from here on uses it.
        with transaction() as db:
            installation.record_detector(db, detector, replace=True)
    edition = setup.want_current_edition()
    with transaction() as db:
        if stages and not named:
            named = catalogue.ids_in(db, set(State) - {State.FAILED})
        redo = defaultdict(set, {trailer_id: set(stages or ANALYSERS) for trailer_id in named})
        for name in ANALYSERS:
            for trailer_id in plans.outdated(db, name, edition[name], within=named):
                redo[trailer_id].add(name)
        for names in {frozenset(names) for names in redo.values()}:
            alike = [trailer_id for trailer_id in redo if redo[trailer_id] == names]
            plans.reopen(db, alike, PIPELINE, Priority.REANALYSIS, names)
    dispatch.admit()
    return sorted(redo)
