"""Reading a table of who watched what."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from schemas.errors import BadInputError
from schemas.records import Refusal, storable
from schemas.viewings import Viewing
from workers.ingest import moments, tables
from workers.ingest.tables import Row

MAX_MEGABYTES = 500

_REFUSALS_KEPT = 20
_LONGEST_ID = 200
_RATING_SCALES = (1, 5, 10, 100)
_STRAYS = 0.1  # the share of the rows that may lie off the scale
_NAMES = {
    "viewer": "viewer viewerid userid user customerid customer accountid profileid memberid",
    "film": "externalid filmid movieid titleid imdbid tmdbid itemid contentid film movie item",
    "time": "time timestamp watchedat viewedat datetime date datewatched watcheddate watchdate",
    "rating": "rating stars score liked thumbs",
    "fraction": "fractionwatched fraction watchedfraction percentwatched percentagewatched "
    "watchedpercent completion progress watched",
}
_WORDS = dict.fromkeys(["yes", "true", "up", "like", "liked"], 1.0) | dict.fromkeys(
    ["no", "false", "down", "dislike", "disliked"], 0.0
)


class ViewingsTable:
    """Iterating gives the viewings. A bad row is refused by its number, and the rest go on."""

    def __init__(self, data: bytes, name: str, rating_scale: float | None = None) -> None:
        self.refusals: list[Refusal] = []
        self.refused = 0
        self._name = name
        self._text = tables.decoded(data)
        self._delimiter, self._header_row, self._header = _find_header(self._text)
        self._columns = tables.named_columns(self._header, _NAMES)
        self._day_first = moments.is_day_first(self._column("time"))
        ratings = _numbers(self._column("rating"))
        # Thumbs are often -1 and 1.
        self._worst = -1 if -1 in ratings and ratings.keys() <= {-1, 0, 1} else 0
        self.rating_scale = rating_scale or (
            _scale(ratings, _RATING_SCALES, "ratings") if ratings else None
        )
        self._whole_film = self._whole()

    def __iter__(self) -> Iterator[Viewing]:
        for number, row in enumerate(self._rows(), self._header_row + 1):
            try:
                if isinstance(row, BadInputError):
                    raise row
                if any(row) and row != self._header:
                    yield self._viewing(tables.cells(row, self._header, self._columns))
            except BadInputError as error:
                self.refused += 1
                if self.refused <= _REFUSALS_KEPT:
                    where = f"{self._name}, row {number}"
                    self.refusals.append(Refusal(source=where, reason=str(error)))

    def _rows(self) -> Iterator[Row | BadInputError]:
        return islice(tables.rows(self._text, self._delimiter), self._header_row, None)

    def _column(self, field: str) -> Iterator[str]:
        if (place := self._columns.get(field)) is not None:
            yield from (r[place] for r in self._rows() if isinstance(r, list) and place < len(r))

    def _whole(self) -> float:
        fractions = _numbers(self._column("fraction"))
        # Going back over a scene can take a viewing a little past its end.
        scale = _scale(fractions, (1.5, 150), "fractions watched")
        return 1 if scale < 100 else 100

    def _viewing(self, cells: dict[str, str]) -> Viewing:
        time, rating, fraction = cells.get("time"), cells.get("rating"), cells.get("fraction")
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


def _find_header(text: str) -> tuple[str, int, Row]:
    for delimiter in tables.DELIMITERS:
        for number, row in enumerate(tables.top_rows(text, delimiter), 1):
            if {"viewer", "film"} <= tables.named_columns(row, _NAMES).keys():
                return delimiter, number, row
    raise BadInputError(
        "The file needs to be CSV, with a header that names the columns 'viewer' and 'film id'. "
        "It may also have 'time', 'rating' and 'fraction watched'."
    )


def _id(cells: dict[str, str], field: str) -> str:
    if not (found := storable(tables.identifier(cells.get(field, "")))):
        raise BadInputError(f"The row has no {field}.")
    if len(found) > _LONGEST_ID:
        raise BadInputError(f"The {field}'s id is longer than {_LONGEST_ID} characters.")
    return found


def _number(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    return math.nan


def _numbers(cells: Iterator[str]) -> Counter[float]:
    counts: Counter[float] = Counter()
    for cell, count in Counter(cells).items():
        if math.isfinite(number := _number(cell)):
            counts[number] += count
    return counts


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
