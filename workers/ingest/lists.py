"""Reading a team's list: a table with a column of links or files, or just one of them a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from schemas.errors import BadInputError
from schemas.links import is_link
from schemas.records import Entry, Film, Refusal
from workers.ingest import tables
from workers.ingest.locations import locate
from workers.ingest.tables import DELIMITERS, Row, plain, top_rows

MAX_MEGABYTES = 200

_YEARS = range(1870, 2201)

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


@dataclass(frozen=True)
class _Layout:
    delimiter: str | None  # None for one link or file a line
    places: list[int]  # of the columns that may hold the trailer
    header_row: int = 0  # counted from 1
    header: Row = field(default_factory=list)


def read_list(
    data: bytes, name: str, folder: Path, column: str | None = None
) -> Iterator[Entry | Refusal]:
    """Relative paths start at `folder`. A bad row is refused by its number, and the rest go on."""
    text = tables.decoded(data)
    layout = _find_header(text, column) or _guess_layout(text, name, column)
    rows = list(enumerate(tables.rows(text, layout.delimiter), 1))[layout.header_row :]
    columns = _columns(layout, [row for _, row in rows if isinstance(row, list)])
    for number, row in rows:
        try:
            if isinstance(row, BadInputError):
                raise row
            if any(row) and row != layout.header:
                yield _entry(row, layout.header, columns, folder)
        except BadInputError as error:
            yield Refusal(source=f"{name}, row {number}", reason=str(error))


def _is_location(name: str, column: str | None) -> bool:
    return plain(name) == plain(column) if column else bool(_LOCATION.fullmatch(plain(name)))


def _known_names(row: Row) -> int:
    return len(set(map(plain, row)) & set(" ".join(_NAMES.values()).split()))


def _find_header(text: str, column: str | None) -> _Layout | None:
    layouts = []
    for delimiter in DELIMITERS:
        for number, row in enumerate(top_rows(text, delimiter), 1):
            if any(map(is_link, row)):
                break
            if places := [place for place, name in enumerate(row) if _is_location(name, column)]:
                layouts.append(_Layout(delimiter, places, number, row))
    return max(layouts, key=lambda layout: _known_names(layout.header), default=None)


def _guess_layout(text: str, name: str, column: str | None) -> _Layout:
    """No column is named as the trailer's, so go by where the links are."""
    if column:
        raise BadInputError(f"The list has no column named '{column}'.")
    tops = {delimiter: top_rows(text, delimiter) for delimiter in DELIMITERS}
    delimiter = max(tops, key=lambda each: sum(map(len, tops[each])))
    table = tops[delimiter] or [[]]
    places = sorted({place for row in table for place, cell in enumerate(row) if is_link(cell)})
    has_header = len(table[0]) > 1 and _known_names(table[0]) and not any(map(is_link, table[0]))
    if has_header and places:
        return _Layout(delimiter, places, 1, table[0])
    if not has_header and not name.lower().endswith((".csv", ".tsv")):
        return _Layout(None, [0])
    if max(map(len, table)) <= 1:
        return _Layout(delimiter, [0])
    if len(places) != 1 or any(map(_may_be_one_link, table)):
        raise BadInputError(
            "It is not clear which column holds the trailers. Head it 'url' or 'file', and put "
            "quotes around links that have commas. Or save one link a line as a .txt file."
        )
    return _Layout(delimiter, places)


def _may_be_one_link(row: Row) -> bool:
    """Some sites' links have commas in them."""
    return len(row) > 1 and bool(re.fullmatch(r"\S+://\S*(,\S*/\S*|\.[a-z]\w{2,3})", ",".join(row)))


def _columns(layout: _Layout, rows: list[Row]) -> dict[str, int]:
    filled = [place for place in layout.places if any(any(row[place : place + 1]) for row in rows)]
    if len(filled) > 1:
        names = " and ".join(f"'{layout.header[place]}'" for place in filled)
        raise BadInputError(f"Columns {names} could each hold the trailer. Choose with --column.")
    return {"location": (filled or layout.places)[0]} | tables.named_columns(layout.header, _NAMES)


def _entry(row: Row, header: Row, columns: dict[str, int], folder: Path) -> Entry:
    cells = tables.cells(row, header, columns)
    if not (location := cells.get("location")):
        raise BadInputError("The row has no link or file.")
    holds_keys = bool(header) and "youtube" in plain(header[columns["location"]])
    if holds_keys and re.fullmatch(r"[\w-]{11}", location):
        location = f"https://www.youtube.com/watch?v={location}"
    genres = [genre.strip(" '\"") for genre in re.split(r"[|,;\[\]]", cells.get("genres", ""))]
    film = Film(
        external_id=tables.identifier(cells.get("id", "")) or None,
        year=_year(cells["year"]) if "year" in cells else None,
        genres=list(dict.fromkeys(filter(None, genres))) or None,
        synopsis=cells.get("synopsis"),
    )
    return Entry(location=locate(location, folder), title=cells.get("title"), film=film)


def _year(cell: str) -> int | None:
    if plain(cell) in ("tba", "tbc", "tbd", "unknown", "comingsoon", "0"):
        return None
    found = re.search(r"(?<!\d)\d[,. '\u00a0\u202f]?\d{3}(?!\d)", cell)
    year = int(re.sub(r"\D", "", found[0])) if found else 0
    if year not in _YEARS:
        raise BadInputError(f"'{cell}' is not a year. Write it like 1995, or leave it empty.")
    return year
