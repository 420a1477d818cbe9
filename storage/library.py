"""The catalogue as cards, and choosing among them."""

import time
from collections.abc import Collection, Iterator
from math import inf
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, cast, false, func, or_, select
from sqlalchemy.dialects.postgresql import aggregate_order_by, insert

from schemas.findings import Analysis, Shot
from schemas.library import Card, Choices, Selection
from storage import catalogue, people
from storage.database import MOST_ROWS, among
from storage.films import has_tags
from storage.tables import films, installation, models, trailers, vectors
from storage.tables.people import faces
from storage.tables.web import cards

_GUESSES, _ACTIONS = 2, 3
_LONG_ENOUGH = 3  # seconds; a longer shot makes no better poster
_LARGE, _KEPT_SECONDS = 10_000, 60

_kept: dict[Column[Any], tuple[float, set[str]]] = {}
_everything = trailers.outerjoin(films).outerjoin(cards)  # Postgres skips an unused outer join
_served = select(installation.c.served_version).scalar_subquery()


def save(db: Connection, trailer_id: int, analysis: Analysis) -> None:
    row = insert(cards).values(
        trailer_id=trailer_id,
        poster=max(range(len(analysis.shots)), key=lambda shot: _appeal(analysis.shots[shot])),
        duration=analysis.duration,
        shot_length=analysis.pacing.median_shot_length if analysis.pacing else None,
        guesses=[each.label for each in analysis.predicted_genres[:_GUESSES]],
        objects=[each.label for each in analysis.objects],
        actions=[each.label for each in analysis.actions[:_ACTIONS]],
        palette=[each.hex for each in analysis.colour.palette] if analysis.colour else [],
    )
    db.execute(row.on_conflict_do_update(constraint=cards.primary_key, set_=row.excluded))


def select_ids(db: Connection, chosen: Selection) -> tuple[int, list[int]]:
    """How many there are, and those on the page, newest first."""
    before = min((chosen.page - 1) * chosen.size, MOST_ROWS)
    # Found once and all together. Looking trailer by trailer for a page of rare ones is far slower.
    every = func.array_agg(aggregate_order_by(trailers.c.id, trailers.c.id.desc()))
    query = select(func.count(), every[before + 1 : before + chosen.size]).select_from(_everything)
    total, ids = db.execute(query.where(*_conditions(db, chosen))).one()
    return total, ids or []


def cards_of(db: Connection, ids: Collection[int]) -> dict[int, Card]:
    rows = {
        row.trailer_id: row
        for row in db.execute(select(cards).where(among(cards.c.trailer_id, ids)))
    }
    found = {}
    for record in catalogue.records(db, ids):
        row = rows.get(record.id)
        predicted = record.predicted_genres
        is_learnt = any(each.likely is not None for each in predicted)
        guesses = [each for each in predicted if each.likely] if is_learnt else predicted[:_GUESSES]
        card = Card(
            **dict(record),
            guesses=[each.label for each in guesses],
            poster=row.poster if row else 0 if record.kind else None,
            duration=row.duration if row else None,
            palette=row.palette if row else [],
        )
        found[card.id] = card
    return found


def choices(db: Connection) -> Choices:
    columns = {"object": cards.c.objects, "action": cards.c.actions, "tag": films.c.tags}
    found = {name: _values(db, column) for name, column in columns.items()} | {"genre": _genres(db)}
    found["person"] = set(people.aliases(db))
    return Choices(**{name: _distinct(each) for name, each in found.items()})


def tags(db: Connection) -> list[str]:
    return _distinct(_values(db, films.c.tags))


def _distinct(names: set[str]) -> list[str]:
    by_key = {each.casefold(): each for each in sorted(names, reverse=True)}
    return [by_key[key] for key in sorted(by_key)]


def _values(db: Connection, column: Column[Any]) -> set[str]:
    """A large catalogue takes a while to read, so what it holds is kept for a minute."""
    read_at, found = _kept.get(column, (-inf, set()))
    if time.monotonic() > read_at + _KEPT_SECONDS:
        found = set(db.scalars(select(func.unnest(column)).distinct()))
        if db.scalar(select(cards.c.trailer_id).offset(_LARGE).limit(1)):
            _kept[column] = time.monotonic(), found
    return found


def _genres(db: Connection) -> set[str]:
    return _values(db, films.c.genres) | (set(_thresholds(db)) or _values(db, cards.c.guesses))


def _conditions(db: Connection, chosen: Selection) -> Iterator[ColumnElement[bool]]:
    if words := chosen.title:
        # The database's own idea of letter case stops at ASCII.
        title = catalogue.title.element.collate("pg_c_utf8")
        yield title.icontains(words, autoescape=True) | (films.c.external_id == words)
    if genre := chosen.genre:
        is_unlabelled = func.coalesce(func.cardinality(films.c.genres), 0) == 0
        spellings = [each for each in _genres(db) | {genre} if each.casefold() == genre.casefold()]
        thresholds = _thresholds(db)
        predicted = or_(*(_is_predicted(thresholds, each) for each in spellings))
        yield films.c.genres.overlap(cast(spellings, films.c.genres.type)) | (
            is_unlabelled & predicted
        )
    if chosen.person:
        person_id = people.find(db, chosen.person)
        theirs = select(faces.c.trailer_id).where(faces.c.person_id == person_id)
        yield false() if person_id is None else trailers.c.id.in_(theirs)
    lists = (cards.c.objects, chosen.object), (cards.c.actions, chosen.action)
    yield has_tags([chosen.tag] if chosen.tag else [])
    yield from (column.contains([value]) for column, value in lists if value)
    if chosen.pace:
        least, most = chosen.pace.shot_lengths
        yield (cards.c.shot_length >= least) & (cards.c.shot_length < most)
    for column, wanted in ((trailers.c.kind, chosen.kind), (trailers.c.state, chosen.state)):
        if wanted:
            yield column == wanted


def _is_predicted(thresholds: dict[str, float], genre: str) -> ColumnElement[bool]:
    if not thresholds:
        return cards.c.guesses.contains([genre])
    if genre not in thresholds:
        return false()
    score = vectors.c.genre_scores[list(thresholds).index(genre) + 1]
    likely = select(vectors.c.trailer_id).where(
        vectors.c.version == _served, score >= thresholds[genre]
    )
    return trailers.c.id.in_(likely)


def _thresholds(db: Connection) -> dict[str, float]:
    return dict(db.scalar(select(models.c.genres).where(models.c.version == _served)) or ())


def _appeal(shot: Shot) -> tuple[bool, float]:
    colour = shot.colour
    vividness = colour.brightness + colour.contrast + colour.saturation / 2 if colour else 0
    return shot.mark is None, vividness * min(shot.end - shot.start, _LONG_ENOUGH) ** 0.5
