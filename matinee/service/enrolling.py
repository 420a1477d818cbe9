"""Changing the collection of people. Each change and the names that follow from it are one step."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from schemas.errors import BadInputError, MatineeError
from schemas.people import Enrolment, FaceModel, Introduction, Person
from schemas.pipeline import FollowUp
from schemas.records import Refusal
from schemas.settings import settings
from storage import catalogue, faces, follow_ups, headshots, people
from storage.database import Lock, lock, transaction
from tasks.faces import forget_lookalikes, rematch
from tasks.follow_ups import send
from workers.faces import loading
from workers.faces.finding import headshot_vector, reduced_headshot

_CHANGED_MEANWHILE = "Someone else changed the people's photos meanwhile. Try again."

_model_in_use = threading.Lock()  # the web app's threads share one, which keeps state


class _Examined(NamedTuple):
    accepted: list[tuple[bytes, bytes]]  # JPEG and vector
    refused: list[Refusal]


def enrol(given: Sequence[tuple[Introduction, Sequence[Path]]]) -> list[Enrolment]:
    """Add people, or photos of those who are known. A refused photo stops no other."""
    with transaction() as db:
        model = headshots.model(db)
    if model is None and any(files for _, files in given):
        model = loading.identify(settings().faces)
    examined = [_examine(files, model) for _, files in given]
    with _changing() as db:
        added = 0
        for (who, _), (accepted, refused) in zip(given, examined, strict=True):
            if accepted or not refused:
                person_id = people.introduce(db, who)
                added += sum(headshots.add(db, person_id, *each) for each in accepted)
        if model and added:
            _apply_new_photos(db, model)
        return [
            Enrolment(name=who.name, person=people.named(db, who.name), refused=photos.refused)
            for (who, _), photos in zip(given, examined, strict=True)
        ]


def remove(person_id: int, photo_id: int | None = None) -> Person:
    """Erase a person, or only one of their photos. Returns them as they were."""
    with _changing() as db:
        person = people.get(db, person_id)
        if photo_id is None:
            forget_lookalikes(db, person_id)
            people.erase(db, person_id)
        else:
            headshots.erase(db, person_id, photo_id)
        if headshots.ids(db):
            rematch(db)
        else:
            headshots.record_model(db, None)
            follow_ups.cancel(db, FollowUp.FACES)
            faces.forget_vectors(db)
            faces.forget_unjudged(db)
    return person


def rescan(references: Sequence[str]) -> Sequence[int]:
    """Seek faces again in these trailers, or else in those where that failed."""
    with _changing() as db:
        _check_anyone_has_photo(db)
        failures = follow_ups.standing(db, FollowUp.FACES).failures
        ids = catalogue.resolve_all(db, references) or [*failures]
        follow_ups.request(db, FollowUp.FACES, ids)
    return ids


def change_model(warn: Callable[[str], None]) -> FaceModel:
    """To the one that the settings name. The photos are described again, and then the trailers."""
    with transaction() as db:
        _check_anyone_has_photo(db)
        owners = {photo: each.name for each in people.listed(db) for photo in each.photos}
    model, vectors = loading.identify(settings().faces), dict[int, bytes]()
    for photo_id, name in owners.items():
        with transaction() as db:
            jpeg = headshots.jpeg(db, photo_id)
        try:
            vectors[photo_id] = _describe(jpeg, model)
        except BadInputError as error:
            warn(f"Photo {photo_id}, of {name}, is kept but not used. {error}")
    with _changing() as db:
        if headshots.ids(db) != owners.keys():
            raise MatineeError(_CHANGED_MEANWHILE)
        for photo_id in owners:
            headshots.set_vector(db, photo_id, vectors.get(photo_id))
        headshots.record_model(db, model)
        faces.forget_vectors(db)
        follow_ups.request(db, FollowUp.FACES)
    return model


@contextmanager
def _changing() -> Iterator[Connection]:
    with transaction() as db:
        lock(db, Lock.PEOPLE)
        yield db
        has_work = follow_ups.standing(db, FollowUp.FACES).waiting
    if has_work:
        send(FollowUp.FACES)


def _examine(files: Sequence[Path], model: FaceModel | None) -> _Examined:
    photos = _Examined([], [])
    for file in files:
        assert model is not None
        try:
            jpeg = reduced_headshot(file)
            photos.accepted.append((jpeg, _describe(jpeg, model)))
        except BadInputError as error:
            photos.refused.append(Refusal(source=str(file), reason=str(error)))
        except OSError as error:
            reason = f"It cannot be read: {error.strerror}."
            photos.refused.append(Refusal(source=str(file), reason=reason))
    return photos


def _describe(jpeg: bytes, model: FaceModel) -> bytes:
    with _model_in_use:
        return headshot_vector(jpeg, loading.load(model, settings().faces))


def _apply_new_photos(db: Connection, model: FaceModel) -> None:
    if (recorded := headshots.model(db)) is None:
        headshots.record_model(db, model)
        follow_ups.request(db, FollowUp.FACES)
    elif recorded.name != model.name:
        raise MatineeError(_CHANGED_MEANWHILE)
    else:
        rematch(db)
        follow_ups.request(db, FollowUp.FACES, faces.lacking_vectors(db))


def _check_anyone_has_photo(db: Connection) -> None:
    if headshots.model(db) is None:
        raise MatineeError("Nobody has a photo yet. Add one: matinee people add NAME PHOTO")
