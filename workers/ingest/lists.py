"""Reading a team's list: a table with a column of links or files, or just one of them a line."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache, partial
from pathlib import Path

from schemas.errors import BadInputError
from schemas.records import YEARS, Entry, Film, Refusal
from workers.ingest import hyperlinks, list_columns, tables, timestamps
from workers.ingest.list_columns import link_places, named_places
from workers.ingest.locations import locate
from workers.ingest.sheets import Limits
from workers.ingest.tables import words

LIMITS = Limits(megabytes=500, rows=2_000_000)

_NOTHING_SAID = Film()  # shared, which spares a long list of bare links a record each
_DATES = ("available from", "available until")
_YEAR = re.compile(r"(?<!\d)\d[,. '\u00a0\u202f]?\d{3}(?!\d)")
_NO_YEAR = {"tba", "tbc", "tbd", "unknown", "comingsoon", "0", "00", "00000000"}
_YOUTUBE_KEY = re.compile(r"[\w-]{11}", re.ASCII)
_NAMED_GENRE = re.compile(r"""["']name["']: *["'](.*?)["'] *[,}]""")  # as TMDB's dumps have them


def read_list(
    data: bytes, name: str, folder: Path | None, column: str | None = None
) -> Iterator[Entry | Refusal]:
    """A bad row is refused by its number, and the rest go on.

    Relative paths start at `folder`. With None, only links are accepted.
    """
    header_score = partial(list_columns.header_score, column=column)
    sheets = tables.tables_in(data, name, LIMITS, header_score, list_columns.split_score)
    chosen = (
        [table for table in sheets if named_places(table.header, column)]
        or [table for table in sheets if link_places(table)]
        or sheets[:1]
    )
    for table in sheets:
        if table in chosen:
            columns = list_columns.columns_of(table, column)
            holds_keys = list_columns.holds_keys(table.header, columns["trailer"])
            dates = (cell for f in _DATES if f in columns for cell in table.column(columns[f]))
            entry = partial(_entry, folder, holds_keys, timestamps.is_day_first(dates))
            yield from table.read(columns, entry)
        elif link_places(table, at_least=2):
            reason = f"The sheet has links, but no column headed '{column or 'url'}'."
            yield Refusal(source=table.sheet.name, reason=reason)


def _entry(folder: Path | None, holds_keys: bool, day_first: bool, cells: dict[str, str]) -> Entry:
    if "trailer" not in cells:
        raise BadInputError("The row has no link or file.")
    location = hyperlinks.target(cells["trailer"])
    if holds_keys and _YOUTUBE_KEY.fullmatch(location):
        location = f"https://www.youtube.com/watch?v={location}"
    film = _NOTHING_SAID if len(cells) == 1 else _film(cells, day_first)
    title = words(cells.get("title", "")) or None
    return Entry(location=locate(location, folder), title=title, film=film)


def _film(cells: dict[str, str], day_first: bool) -> Film:
    film = Film(
        external_id=tables.identifier(cells.get("id", "")) or None,
        year=_year(cells.get("year"), cells.get("release date")),
        genres=_names(cells.get("genres", "")),
        synopsis=words(cells.get("synopsis", "")) or None,
        tags=_names(cells.get("tags", "")),
        available_from=_day(cells.get("available from"), day_first),
        available_until=_day(cells.get("available until"), day_first),
    )
    film.check_dates()
    return film


@lru_cache(maxsize=4096)
def _names(cell: str) -> list[str] | None:
    names = _NAMED_GENRE.findall(cell) or re.split(r"[|,;\n\[\]{}]| / ", cell)
    return list(dict.fromkeys(filter(None, (words(name).strip(" '\"") for name in names)))) or None


@lru_cache(maxsize=4096)
def _day(cell: str | None, day_first: bool) -> date | None:
    return timestamps.parse(cell, day_first=day_first).date() if cell else None


@lru_cache(maxsize=4096)
def _year(year_cell: str | None, date_cell: str | None) -> int | None:
    cell = year_cell or date_cell
    if not cell or tables.plain(cell) in _NO_YEAR:
        return None
    if not year_cell and cell.isdecimal() and len(cell) > 4:  # a date as one number
        return timestamps.parse(cell, day_first=False).year
    year = int(re.sub(r"\D", "", found[0])) if (found := _YEAR.search(cell)) else 0
    if year not in YEARS:
        raise BadInputError(f"'{cell}' is not a year. Write it like 1995, or leave it empty.")
    return year
