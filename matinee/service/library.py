"""Browsing by picture: the grid, and recommendations with their reasons."""

from collections.abc import Iterable, Sequence
from math import ceil

from matinee.service import browsing, explaining, overlapping
from schemas.errors import NotFoundError
from schemas.library import Card, Choices, Recommendation, Selection, Shelf
from storage import bucket, catalogue, library, marks, stages
from storage.database import transaction
from tasks.features import keyframe_key
from tasks.pipeline import DECODE

_SPARE = 6  # matches, in place of those that fold into others


def shelf(chosen: Selection) -> Shelf:
    with transaction() as db:
        total, ids = library.select_ids(db, chosen)
        found = library.cards_of(db, ids)
    shown = [found[each] for each in ids if each in found]
    return Shelf(total=total, page=chosen.page, pages=ceil(total / chosen.size), cards=shown)


def choices() -> Choices:
    with transaction() as db:
        return library.choices(db)


def known_tags() -> list[str]:
    with transaction() as db:
        return library.tags(db)


def cards(ids: Iterable[int]) -> dict[int, Card]:
    with transaction() as db:
        return library.cards_of(db, set(ids))


def card(reference: str) -> Card:
    with transaction() as db:
        [found] = library.cards_of(db, catalogue.resolve(db, reference)[:1]).values()
    return found


def keyframe(trailer_id: int, shot: int) -> bytes:
    with transaction() as db:
        decoded = stages.outputs(db, trailer_id).get(DECODE.name)
    try:
        if decoded:
            return bucket.get(keyframe_key(decoded.folder, shot))
    except bucket.MissingObjectError:
        pass
    raise NotFoundError(f"Trailer {trailer_id} has no shot {shot}.")


def recommendations(reference: str, count: int, tags: Sequence[str] = ()) -> list[Recommendation]:
    """As `similar`, but with copies of one trailer folded into one entry."""
    own, asked = card(reference).id, count + _SPARE
    while True:
        matches = {each.id: each for each in browsing.similar(str(own), asked, tags=tags)}
        twins, *groups = overlapping.copies([own, *matches])
        if len(groups) >= count or len(matches) < asked:
            break
        asked *= 2
    groups = [group for group in (twins[1:], *groups) if group][:count]
    reasons = explaining.reasons(own, [first for first, *_ in groups])
    with transaction() as db:
        found = library.cards_of(db, [each for group in groups for each in group])
        said = marks.beside(db, own, found)
    return [
        Recommendation(
            card=found[first],
            score=matches[first].score,
            model=matches[first].model,
            reasons=reasons.get(first),
            copies=[found[each] for each in others if each in found],
            is_copy=first in twins,
            mark=said.get(first),
        )
        for first, *others in groups
        if first in found
    ]
