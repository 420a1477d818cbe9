"""Viewings as rows, which are easier to write and to compare than columns."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from schemas.viewings import NO_TIME, Coded, Viewings
from storage import viewings
from storage.database import transaction
from storage.tables import watched_films

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Viewing(NamedTuple):
    viewer: str
    film: str
    watched_at: datetime | None = None
    rating: float | None = None
    fraction: float | None = None


def save(rows):
    viewers, films, times, *shares = ([row[place] for row in rows] for place in range(5))
    times = [NO_TIME if each is None else (each - _EPOCH) // _MICROSECOND for each in times]
    shares = (np.array(each, np.float32) for each in shares)
    return viewings.save(Viewings(_coded(viewers), _coded(films), np.array(times, int), *shares))


def as_rows(columns):
    return [
        Viewing(*row)
        for row in zip(
            *(
                [each.values[code] for code in each.codes]
                for each in (columns.viewers, columns.films)
            ),
            [None if t == NO_TIME else _EPOCH + t * _MICROSECOND for t in columns.times.tolist()],
            *map(_shares, (columns.ratings, columns.fractions)),
            strict=True,
        )
    ]


def film_counts():
    """Each film's viewers and fans, in the order of their ids."""
    with transaction() as db:
        rows = db.execute(select(watched_films).order_by(watched_films.c.id))
        return {row.external_id: (row.viewers, row.fans) for row in rows}


def _coded(texts):
    values = sorted(set(texts))
    return Coded(values, np.array([values.index(each) for each in texts], np.int32))


def _shares(column):
    return [None if np.isnan(each) else round(float(each), 6) for each in column]
