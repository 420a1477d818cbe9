"""Asking for a training, and following it."""

import time
from collections.abc import Iterator
from datetime import datetime

from schemas.learning import Training
from storage import models, pointer, trainings
from storage.database import transaction
from tasks import dispatch, schedule, versions

_PAUSE = 0.25


def start(*, compare: bool = False, seed: int = 0) -> Training:
    with transaction() as db:
        edition_id = pointer.hold(db).wanted.edition_id
        requested = trainings.request(db, edition_id, compare=compare, seed=seed)
        training = trainings.get(db, requested)
    dispatch.start_training()
    return training


def follow(training: Training) -> Iterator[Training]:
    """Yields how it stands, until it ends."""
    while not training.state.is_final:
        yield training
        time.sleep(_PAUSE)
        with transaction() as db:
            training = trainings.get(db, training.id)


def outcome(training_id: int) -> Training:
    """As it stands now, with the report of the version that it built."""
    with transaction() as db:
        training = trainings.get(db, training_id)
        built = next((each for each in models.every(db) if each.version == training.version), None)
    return training.model_copy(update={"metrics": built and versions.report(built)})


def latest() -> Training | None:
    with transaction() as db:
        return trainings.latest(db)


def next_scheduled() -> datetime | None:
    """It trains then only if enough labels have changed."""
    return schedule.next_training()
