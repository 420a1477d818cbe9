"""Reading a table of who watched what."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from unicodedata import normalize

from schemas.errors import BadInputError
from schemas.records import Refusal, storable
from schemas.viewings import Viewing
from workers.ingest import moments, tables
from workers.ingest.sheets import Limits, Row

LIMITS = Limits(megabytes=2000, rows=50_000_000)

_REFUSALS_KEPT = 20
_LONGEST_ID = 200
_RATING_SCALES = (1, 5, 10, 100)
_STRAYS = 0.1  # the share of the rows that may lie off the scale
_NAMES = {
    "viewer": "viewer viewerid userid user customerid customer accountid profileid memberid "
    "usuario idusuario",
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


class ViewingsTable:
    """Iterating gives the viewings. A bad row is refused by its number, and the rest go on."""

    def __init__(self, data: bytes, name: str, rating_scale: float | None = None) -> None:
        self.refusals: list[Refusal] = []
        self.refused = 0
        found = tables.tables_in(data, name, LIMITS, _header_score)
        self._tables = {
            t: tables.named_columns(t.header, _NAMES) for t in found if _header_score(t.header)
        }
        if not self._tables:
            raise BadInputError(
                "The file needs a header that names the columns 'viewer' and 'film id'. "
                "It may also have 'time', 'rating' and 'fraction watched'."
            )
        self._day_first = moments.is_day_first(chain(self._column("date"), self._column("time")))
        ratings = _histogram(self._column("rating"))
        # Thumbs are often -1 and 1.
        self._worst = -1 if -1 in ratings and ratings.keys() <= {-1, 0, 1} else 0
        self.rating_scale = rating_scale or (
            _scale(ratings, _RATING_SCALES, "ratings") if ratings else None
        )
        # Going back over a scene can take a viewing a little past its end.
        furthest = _scale(_histogram(self._column("fraction")), (1.5, 150), "fractions watched")
        self._whole_film = 1 if furthest < 100 else 100

    def __iter__(self) -> Iterator[Viewing]:
        for table, columns in self._tables.items():
            for each in table.read(columns, self._viewing):
                if isinstance(each, Viewing):
                    yield each
                else:
                    self.refused += 1
                    if self.refused <= _REFUSALS_KEPT:
                        self.refusals.append(each)

    def _column(self, field: str) -> Iterator[str]:
        for table, columns in self._tables.items():
            if field in columns:
                yield from table.column(columns[field])

    def _viewing(self, cells: dict[str, str]) -> Viewing:
        time = moments.joined(cells.get("date"), cells.get("time"))
        rating, fraction = cells.get("rating"), cells.get("fraction")
        return Viewing(
            _id(cells, "viewer"),
            _id(cells, "film"),
            None if time is None else moments.moment(time, day_first=self._day_first),
            None if rating is None else self._rating(rating),
            None if fraction is None else self._fraction(fraction),
        )

    def _rating(self, cell: str) -> float:
        share = _share(cell, self._worst, self.rating_scale or 1)
        if not 0 <= share <= 1:
            best = f"{self.rating_scale or 5:g}"
            raise BadInputError(f"'{cell}' is not a rating from {self._worst} to {best}.")
        return share

    def _fraction(self, cell: str) -> float:
        share = _share(cell, 0, self._whole_film)
        if not 0 <= share <= 2:
            raise BadInputError(f"'{cell}' is not a share of the film. Write it like 0.8 or 80%.")
        return min(share, 1)


def _header_score(row: Row) -> int:
    return {"viewer", "film"} <= tables.named_columns(row, _NAMES).keys()


def _id(cells: dict[str, str], field: str) -> str:
    if not (found := storable(tables.identifier(cells.get(field, "")))):
        raise BadInputError(f"The row has no {field}.")
    if found.lower() in ("total", "totals", "grand total"):
        raise BadInputError("The row holds totals, not a viewing.")
    if len(found) > _LONGEST_ID:
        raise BadInputError(f"The {field}'s id is longer than {_LONGEST_ID} characters.")
    return found


@lru_cache(maxsize=4096)
def _number(cell: str) -> float:
    with suppress(ValueError):
        return float(normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-"))
    return math.nan


def _histogram(cells: Iterator[str]) -> Counter[float]:
    """Rounded up to halves, which is enough to tell scales apart and keeps it small."""
    numbers = (2 * _number(cell) for cell in cells)
    return Counter(math.ceil(number) / 2 for number in numbers if math.isfinite(number))


def _scale(counts: Counter[float], scales: Sequence[float], what: str) -> float:
    """The least that holds nearly all. A stray 45 among stars is a bad row, not another scale."""
    for scale in scales:
        if sum(n for number, n in counts.items() if number > scale) <= _STRAYS * counts.total():
            return scale
    raise BadInputError(
        f"The {what} go up to {max(counts):g}. Write them from 0 to 1, or in percent."
    )


@lru_cache(maxsize=4096)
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
