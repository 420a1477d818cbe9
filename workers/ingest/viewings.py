"""Reading a table of who watched what."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from unicodedata import normalize

import numpy as np

from schemas.errors import BadInputError
from schemas.records import Refusal
from schemas.viewings import Coded, Viewings
from workers.ingest import ids, tables, time_columns
from workers.ingest.columns import Cells, Columns, counted
from workers.ingest.sheets import Limits, Row

LIMITS = Limits(megabytes=2000, rows=50_000_000)

_NO_SHARE = np.float32("nan")
_RATING_SCALES = (1, 5, 10, 100)
_STRAYS = 0.1  # the share of the rows that may lie off the scale
_NAMES = {
    "viewer": ids.VIEWER_HEADINGS,
    "film": "externalid filmid movieid titleid imdbid tmdbid itemid contentid idpelicula "
    "film movie item pelicula",
    "date": "date datewatched watcheddate watchdate watchedon fecha",
    "time": "timestamp watchedat viewedat datetime time hora",
    "rating": "rating stars score liked thumbs valoracion calificacion puntuacion",
    "fraction": "fractionwatched fraction watchedfraction percentwatched percentagewatched "
    "watchedpercent completion progress watched progreso",
}
_WORDS = dict.fromkeys(["yes", "true", "up", "like", "liked"], 1.0) | dict.fromkeys(
    ["no", "false", "down", "dislike", "disliked"], 0.0
)


@dataclass(frozen=True)
class ViewingsFile:
    viewings: Viewings
    rating_scale: float | None
    refused: int
    refusals: list[Refusal]


def read_viewings(data: bytes, name: str, rating_scale: float | None = None) -> ViewingsFile:
    """A bad row is refused by its number, and the rest go on."""
    columns = _columns(data, name)
    viewers, films = (
        columns.texts(columns[f], partial(ids.in_cell, f)) for f in ("viewer", "film")
    )
    times = time_columns.read(columns, columns["date"], columns["time"])

    stars = _histogram(columns["rating"])
    worst = -1 if -1 in stars and stars.keys() <= {-1, 0, 1} else 0  # thumbs are often -1 and 1
    best = rating_scale or (_scale(stars, _RATING_SCALES, "ratings") if stars else None)
    ratings = columns.numbers(columns["rating"], partial(_rating, worst, best), _NO_SHARE)

    # Going back over a scene can take a viewing a little past its end.
    furthest = _scale(_histogram(columns["fraction"]), (1.5, 150), "fractions watched")
    whole_film = 1 if furthest < 100 else 100
    fractions = columns.numbers(columns["fraction"], partial(_fraction, whole_film), _NO_SHARE)

    kept = columns.is_kept
    viewings = Viewings(
        Coded(viewers.values, viewers.codes[kept]),
        Coded(films.values, films.codes[kept]),
        times[kept],
        ratings[kept],
        fractions[kept],
    )
    return ViewingsFile(viewings, best, columns.refused, columns.refusals)


def _columns(data: bytes, name: str) -> Columns:
    found = tables.tables_in(data, name, LIMITS, _header_score)
    if not (found := [table for table in found if _header_score(table.header)]):
        raise BadInputError(
            "The file needs a header that names the columns 'viewer' and 'film id'. "
            "It may also have 'time', 'rating' and 'fraction watched'."
        )
    return Columns({table: tables.named_columns(table.header, _NAMES) for table in found})


def _header_score(row: Row) -> int:
    return {"viewer", "film"} <= tables.named_columns(row, _NAMES).keys()


def _rating(worst: float, best: float | None, cell: str) -> float:
    if not 0 <= (share := _share(cell, worst, best or 1)) <= 1:
        raise BadInputError(f"'{cell}' is not a rating from {worst} to {best or 5:g}.")
    return share


def _fraction(whole_film: float, cell: str) -> float:
    if not 0 <= (share := _share(cell, 0, whole_film)) <= 2:
        raise BadInputError(f"'{cell}' is not a share of the film. Write it like 0.8 or 80%.")
    return min(share, 1)


def _number(cell: str) -> float:
    with suppress(ValueError):
        return float(normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-"))
    return math.nan


def _histogram(cells: Cells) -> Counter[float]:
    """Rounded up to halves, which is enough to tell scales apart and keeps it small."""
    found: Counter[float] = Counter()
    for cell, count in counted(cells):
        if math.isfinite(halves := 2 * _number(cell)):
            found[math.ceil(halves) / 2] += count
    return found


def _scale(counts: Counter[float], scales: Sequence[float], what: str) -> float:
    """The least that holds nearly all. A stray 45 among stars is a bad row, not another scale."""
    for scale in scales:
        if sum(n for number, n in counts.items() if number > scale) <= _STRAYS * counts.total():
            return scale
    raise BadInputError(
        f"The {what} go up to {max(counts):g}. Write them from 0 to 1, or in percent."
    )


def _share(cell: str, worst: float, best: float) -> float:
    """NaN if the cell is not one."""
    if cell.casefold() in _WORDS:
        return _WORDS[cell.casefold()]
    if cell.endswith("%"):
        return _number(cell[:-1]) / 100
    part, is_out_of, whole = cell.partition("/")
    if is_out_of:
        return _number(part) / (_number(whole) or math.nan)
    return (_number(cell) - worst) / (best - worst)
