"""Teaching Matinee the team's way of captioning, by imports and by corrections."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from matinee.service import browsing, captioning
from schemas.captions import Taught, clean
from schemas.errors import BadInputError, MatineeError, NotFoundError, OutageError
from schemas.findings import Shot
from schemas.records import CaptionsImport, Refusal, TrailerDetails, storable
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
    refusals, names, show = list[Refusal](), _names(), lru_cache(maxsize=64)(browsing.show)
    said: dict[_Picture, list[str]] = defaultdict(list)
    files: dict[str, Path] = {}
    for row in rows:
        if isinstance(row, Refusal):
            refusals.append(row)
            continue
        place, caption = row
        try:
            said[_identify(place, files, show)].append(caption)
        except OutageError:
            raise
        except MatineeError as error:
            refusals.append(Refusal(source=_described(place), reason=str(error)))
    saved: list[list[str]] = []
    for picture in track(list(said)):
        texts = list(dict.fromkeys(said[picture]))
        if isinstance(picture, tuple):
            _teach_shot(show(str(picture[0])), picture[1], texts, names)
        else:
            try:
                _teach_image(picture, files[picture], texts, names)
            except BadInputError as error:
                refusals.append(Refusal(source=str(files[picture]), reason=str(error)))
                continue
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
    trailer = browsing.show(reference)
    shot = captioning.shot_of(trailer, place, first=first)
    if caption is None:
        with transaction() as db:
            captions.teach_shot(db, trailer.id, shot, None)
            captions.forget_images_of(db, [trailer.id])
    else:
        _teach_shot(trailer, place - first, [clean(caption)], _names())
    return captioning.shot_of(browsing.show(str(trailer.id)), place, first=first)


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


def _identify(
    place: Path | ShotPlace, files: dict[str, Path], show: Callable[[str], TrailerDetails]
) -> _Picture:
    if isinstance(place, Path):
        files[digest := identities.of_content(place)] = place
        return digest
    trailer = show(place.reference)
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
    return trailer.id, number - 1


def _described(place: Path | ShotPlace) -> str:
    return str(place) if isinstance(place, Path) else f"trailer {place.reference}"


def _teach_shot(trailer: TrailerDetails, place: int, texts: list[str], names: Names) -> None:
    shot, source = trailer.shots[place], f"{trailer.title}, shot {place + 1}"
    lesson = Lesson(source, bucket.get(shot.keyframe), texts, list(map(names.slotted, texts)))
    with transaction() as db:
        captions.teach_shot(db, trailer.id, shot, lesson)
        captions.forget_images_of(db, [trailer.id])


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
