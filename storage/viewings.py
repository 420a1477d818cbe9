"""Who watched what. A viewing names its film by the team's id, so it can arrive before the film."""

import csv
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

from sqlalchemy import Connection, text

from schemas.viewings import ABANDONED_BELOW, DISLIKED_UP_TO, Tally, Viewing
from storage.database import Lock, lock, transaction

_IS_DISLIKED = f"coalesce(rating <= {DISLIKED_UP_TO}, false)"
_IS_ABANDONED = f"coalesce(fraction < {ABANDONED_BELOW}, false)"
IS_LIKED = f"NOT ({_IS_DISLIKED} OR {_IS_ABANDONED})"
_FILMS_AT_ONCE = 500

# Of rows for the same viewing, the file's last rating counts, and its furthest progress.
_DISTINCT = """
    CREATE TEMPORARY TABLE distinct_viewings ON COMMIT DROP AS
    SELECT film, viewer, watched_at, max(fraction) AS fraction,
        (array_agg(rating ORDER BY line DESC) FILTER (WHERE rating IS NOT NULL))[1] AS rating
    FROM arriving GROUP BY film, viewer, watched_at
"""
_SAVE = """
    WITH saved AS (
        INSERT INTO viewings AS known (film, viewer, watched_at, rating, fraction)
        SELECT film, viewer, watched_at, rating, fraction FROM distinct_viewings
        ON CONFLICT ON CONSTRAINT one_viewing DO UPDATE
        SET rating = coalesce(excluded.rating, known.rating),
            fraction = coalesce(excluded.fraction, known.fraction)
        WHERE (excluded.rating IS NOT NULL AND excluded.rating IS DISTINCT FROM known.rating)
            OR (excluded.fraction IS NOT NULL AND excluded.fraction IS DISTINCT FROM known.fraction)
        RETURNING xmax = 0 AS is_new
    )
    SELECT count(*) FILTER (WHERE is_new) AS added, count(*) FILTER (WHERE NOT is_new) AS updated
    FROM saved
"""
_COUNT = f"""
    SELECT count(*) AS viewings, count(DISTINCT viewer) AS viewers,
        count(*) FILTER (WHERE {_IS_DISLIKED}) AS disliked,
        count(*) FILTER (WHERE {_IS_ABANDONED} AND NOT {_IS_DISLIKED}) AS abandoned,
        count(*) FILTER (WHERE films.id IS NULL) AS unknown,
        count(DISTINCT film) FILTER (WHERE films.id IS NULL) AS unknown_films
    FROM distinct_viewings LEFT JOIN films ON films.external_id = film
"""
# A viewer's latest rating decides, or failing that the furthest that they got.
_FANS = f"""
    SELECT films.id, string_agg(int8send(hashtextextended(viewer, 0)), '')
    FROM (
        SELECT DISTINCT ON (film, viewer) film, viewer, rating, fraction FROM viewings
        WHERE film = ANY(:films)
        ORDER BY film, viewer, rating IS NULL,
            CASE WHEN rating IS NOT NULL THEN watched_at END DESC NULLS LAST, fraction DESC
    ) AS latest JOIN films ON films.external_id = film
    WHERE {IS_LIKED} GROUP BY films.id
"""


def save(arriving: Iterable[Viewing]) -> Tally:
    """All or none. They are read first, so that no transaction waits on a slow file."""
    with TemporaryFile("w+", encoding="utf-8", newline="") as spooled:
        csv.writer(spooled, quoting=csv.QUOTE_MINIMAL).writerows(arriving)
        spooled.seek(0)
        with transaction() as db:
            lock(db, Lock.VIEWINGS)
            db.execute(
                text("CREATE TEMPORARY TABLE arriving (LIKE viewings, line serial) ON COMMIT DROP")
            )
            copy = f"COPY arriving ({', '.join(Viewing._fields)}) FROM STDIN (FORMAT csv)"
            db.connection.cursor().copy_expert(copy, spooled)
            db.execute(text(_DISTINCT))
            saved, counted = (db.execute(text(each)).mappings().one() for each in (_SAVE, _COUNT))
            return Tally(**saved, **counted)


def fans() -> Iterator[tuple[int, bytes]]:
    """For each film, 8-byte digests of the viewers who liked it. Their names stay here."""
    with transaction() as db:
        named = _external_ids(db)
    for start in range(0, len(named), _FILMS_AT_ONCE):
        with transaction() as db:
            rows = db.execute(text(_FANS), {"films": named[start : start + _FILMS_AT_ONCE]}).all()
        yield from ((film_id, bytes(digests)) for film_id, digests in rows)


def _external_ids(db: Connection) -> list[str]:
    return list(db.scalars(text("SELECT external_id FROM films WHERE external_id IS NOT NULL")))
