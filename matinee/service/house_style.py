"""Teaching Matinee the team's way of captioning, by imports and by corrections."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

from matinee.service import captioning
from schemas.captions import CaptionsImport, Taught, clean
from schemas.errors import BadInputError, MatineeError, NotFoundError, OutageError
from schemas.findings import Shot
from schemas.records import Refusal, TrailerDetails, storable
from storage import bucket, captions, identities, people
from storage.captions import Lesson
from storage.database import Lock, lock, transaction
from workers.captions.names import Names
from workers.captions.words import SLOT
from workers.ingest.captions import Captioned, ShotPlace

_REFUSALS_KEPT = 20
_SIDE = 640

_Picture = str | tuple[int, int]  # an image's digest, or a trailer and the place of a shot in it


def teach(
    rows: Iterable[Captioned | Refusal],
    track: Callable[[list[_Picture]], Iterable[_Picture]] = iter,
) -> CaptionsImport:
    """A picture's captions replace those that it had. One that is refused stops no other."""
    refusals, names = list[Refusal](), _names()
    trailer_of, digest_of = lru_cache(maxsize=64)(captioning.uncaptioned), cache(_digest)
    said: dict[_Picture, list[str]] = defaultdict(list)
    files: dict[str, Path] = {}
    for row in rows:
        if isinstance(row, Refusal):
            refusals.append(row)
            continue
        place, caption = row
        if isinstance(place, Path):
            with _refusing(str(place), refusals):
                files[digest := digest_of(place)] = place
                said[digest].append(caption)
        else:
            with _refusing(f"trailer {place.reference}", refusals):
                trailer = trailer_of(place.reference)
                said[trailer.id, _place_in(trailer, place)].append(caption)
    saved: list[list[str]] = []
    for picture in track(list(said)):
        texts = list(dict.fromkeys(said[picture]))
        if isinstance(picture, tuple):
            with _refusing(f"trailer {picture[0]}", refusals):
                _teach_shot(trailer_of(str(picture[0])), picture[1], texts, names)
                saved.append(texts)
        else:
            with _refusing(str(files[picture]), refusals):
                _teach_image(picture, files[picture], texts, names)
                saved.append(texts)
    return CaptionsImport(
        pictures=len(saved),
        captions=sum(map(len, saved)),
        with_names=sum(bool(names.find(caption)) for texts in saved for caption in texts),
        refused=len(refusals),
        refusals=refusals[:_REFUSALS_KEPT],
    )


def correct(reference: str, place: int, caption: str | None, *, first: int = 0) -> Shot:
    """None takes the correction back."""
    trailer = captioning.uncaptioned(reference)
    shot = captioning.shot_of(trailer, place, first=first)
    if caption is None:
        with transaction() as db:
            captions.teach_shot(db, trailer.id, shot, None)
    else:
        _teach_shot(trailer, place - first, [clean(caption)], _names())
    with transaction() as db:
        captioning.fill_in(db, [trailer])
    return shot


def listing() -> list[Taught]:
    with transaction() as db:
        return _readable(captions.taught(db))


def forget(ids: Sequence[int]) -> list[Taught]:
    with transaction() as db:
        gone = captions.forget(db, ids)
        if unknown := set(ids) - {each.id for each in gone}:
            raise NotFoundError(f"There is no picture {min(unknown)}. See `matinee captions list`.")
    return _readable(gone)


def _readable(pictures: list[Taught]) -> list[Taught]:
    for each in pictures:
        each.slotted = [caption.replace(SLOT, "{people}") for caption in each.slotted]
    return pictures


def _names() -> Names:
    with transaction() as db:
        return Names(people.aliases(db))


@contextmanager
def _refusing(source: str, refusals: list[Refusal]) -> Iterator[None]:
    try:
        yield
    except OutageError:
        raise
    except MatineeError as error:
        refusals.append(Refusal(source=source, reason=str(error)))


def _digest(file: Path) -> str:
    try:
        return identities.of_content(file)
    except OSError as error:
        raise BadInputError(f"It cannot be read: {error.strerror}.") from error


def _place_in(trailer: TrailerDetails, place: ShotPlace) -> int:
    """Of the shot that is meant, counting from 0."""
    if place.time is not None:
        holding = [at for at, shot in enumerate(trailer.shots) if shot.holds(place.time)]
        if trailer.shots and not holding:
            raise BadInputError(f"The trailer ends at {trailer.duration} s.")
        number = 1 + sum(holding[:1])
    elif place.number is None and len(trailer.shots) > 1:
        raise BadInputError("The trailer has several shots. Give the 'shot', or a 'time' in it.")
    else:
        number = 1 if place.number is None else place.number
    captioning.shot_of(trailer, number, first=1)
    return number - 1


def _teach_shot(trailer: TrailerDetails, place: int, texts: list[str], names: Names) -> None:
    shot, source = trailer.shots[place], f"{trailer.title}, shot {place + 1}"
    lesson = Lesson(source, bucket.get(shot.keyframe), texts, list(map(names.slotted, texts)))
    with transaction() as db:
        captions.teach_shot(db, trailer.id, shot, lesson)


def _teach_image(digest: str, file: Path, texts: list[str], names: Names) -> None:
    from workers.captions.encoding import shrunk  # and with it OpenCV
    from workers.video.still import read_still

    if (picture := read_still(file)) is None:
        raise BadInputError("This is not a still image. To caption a video's shots, add it first.")
    jpeg = shrunk(picture.rgb(picture.fit(_SIDE)))
    lesson = Lesson(storable(file.name), jpeg, texts, list(map(names.slotted, texts)))
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        if identities.owners(db, [digest]) == {digest: None}:
            raise BadInputError("This image was taken down.")
        captions.teach_image(db, digest, lesson)
