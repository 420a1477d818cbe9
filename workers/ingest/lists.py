"""Reading a team's list: a table with a column of links or files, or just one of them a line."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from schemas.errors import BadInputError
from schemas.links import is_link
from schemas.records import Entry, Film, Refusal
from workers.ingest.locations import locate

MAX_MEGABYTES = 200

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # rows; a title or notes may stand above it
_YEARS = range(1870, 2201)
_NOTHING = {"", "n/a", "#n/a", "nan", "null", "\\n", "-", "(no genres listed)"}

# What each field's column may be called, the likeliest first, without case, spaces or accents.
_NAMES = {
    "id": "externalid id filmid movieid titleid imdbid tmdbid",
    "title": "title trailertitle filmtitle movietitle name film movie tmdbtitle",
    "year": "year releaseyear releasedate",
    "genres": "genres genre",
    "synopsis": "synopsis overview plot description summary",
}
_LOCATION = re.compile(
    r"(trailer|video|youtube)*(urls?|links?|file|filename|filepath|path|source|youtube(key|id))"
    r"|trailer|video|still|image"
)

Row = list[str]


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header_row: int  # counted from 1; 0 when there is none
    header: Row


def read_list(
    data: bytes, name: str, folder: Path, column: str | None = None
) -> Iterator[Entry | Refusal]:
    """Relative paths start at `folder`. A bad row is refused by its number, and the rest go on."""
    text = _decoded(data)
    try:
        if layout := _find_header(text, column):
            rows = list(enumerate(_rows(text, layout.delimiter), 1))[layout.header_row :]
            columns = _columns(layout.header, [row for _, row in rows], column)
            header = layout.header
        else:
            rows, columns, header = *_without_header(text, name, column), []
    except csv.Error as error:
        raise BadInputError(f"The list has a quotation mark that is not closed: {error}.") from None
    for number, row in rows:
        if any(row) and row != header:
            try:
                yield _entry(row, header, columns, folder)
            except BadInputError as error:
                yield Refusal(source=f"{name}, row {number}", reason=str(error))


def _decoded(data: bytes) -> str:
    if len(data) > MAX_MEGABYTES * 10**6:
        raise BadInputError(f"The list is larger than {MAX_MEGABYTES} MB. Split it up.")
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield [cell.strip() for cell in row]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _is_location(name: str, column: str | None) -> bool:
    return _plain(name) == _plain(column) if column else bool(_LOCATION.fullmatch(_plain(name)))


def _find_header(text: str, column: str | None) -> _Layout | None:
    layouts = []
    for delimiter in _DELIMITERS:
        for number, row in enumerate(
            islice(_rows(text, delimiter, strict=False), _HEADER_WITHIN), 1
        ):
            if any(map(is_link, row)):
                break
            if any(_is_location(name, column) for name in row):
                layouts.append(_Layout(delimiter, number, row))
    known = " ".join(_NAMES.values()).split()
    return max(layouts, key=lambda it: sum(_plain(n) in known for n in it.header), default=None)


def _columns(header: Row, rows: list[Row], column: str | None) -> dict[str, int]:
    places = [place for place, name in enumerate(header) if _is_location(name, column)]
    filled = [place for place in places if any(any(row[place : place + 1]) for row in rows)]
    if len(filled) > 1:
        names = " and ".join(f"'{header[place]}'" for place in filled)
        raise BadInputError(f"Columns {names} could each hold the trailer. Choose with --column.")
    columns = {"location": (filled or places)[0]}
    plain = [_plain(name) for name in header]
    for field, aliases in _NAMES.items():
        if found := [plain.index(alias) for alias in aliases.split() if alias in plain]:
            columns[field] = found[0]
    return columns


def _without_header(
    text: str, name: str, column: str | None
) -> tuple[list[tuple[int, Row]], dict[str, int]]:
    if column:
        raise BadInputError(f"The list has no column named '{column}'.")
    lines = [line.strip() for line in text.splitlines()]
    if not name.lower().endswith((".csv", ".tsv")):
        rows = [(n, [line.strip('"')]) for n, line in enumerate(lines, 1) if line[:1] != "#"]
        return rows, {"location": 0}
    table = max((list(_rows(text, d)) for d in _DELIMITERS), key=lambda t: sum(map(len, t)))
    places = {place for row in table for place, cell in enumerate(row) if is_link(cell)}
    if len(places) > 1 or (not places and max(map(len, table), default=0) > 1):
        raise BadInputError(
            "It is not clear which column holds the trailers. Head it 'url' or 'file', "
            "or give its name with --column."
        )
    return list(enumerate(table, 1)), {"location": min(places, default=0)}


def _entry(row: Row, header: Row, columns: dict[str, int], folder: Path) -> Entry:
    if header and any(row[len(header) :]):
        raise BadInputError("The row has more cells than the header. Put quotes around its text.")
    cells = {
        field: row[place]
        for field, place in columns.items()
        if place < len(row) and row[place].casefold() not in _NOTHING
    }
    if not (location := cells.get("location")):
        raise BadInputError("The row has no link or file.")
    holds_keys = bool(header) and "youtube" in _plain(header[columns["location"]])
    if holds_keys and re.fullmatch(r"[\w-]{11}", location):
        location = f"https://www.youtube.com/watch?v={location}"
    genres = [genre.strip(" '\"") for genre in re.split(r"[|,;\[\]]", cells.get("genres", ""))]
    film = Film(
        # Spreadsheets and pandas turn whole numbers into decimals.
        external_id=re.sub(r"^(\d+)\.0+$", r"\1", cells.get("id", "")) or None,
        year=_year(cells["year"]) if "year" in cells else None,
        genres=list(dict.fromkeys(filter(None, genres))) or None,
        synopsis=cells.get("synopsis"),
    )
    return Entry(location=locate(location, folder), title=cells.get("title"), film=film)


def _year(cell: str) -> int:
    found = re.search(r"(?<!\d)\d[,. '\u00a0\u202f]?\d{3}(?!\d)", cell)
    year = int(re.sub(r"\D", "", found[0])) if found else 0
    if year not in _YEARS:
        raise BadInputError(f"'{cell}' is not a year. Write it like 1995, or leave it empty.")
    return year
