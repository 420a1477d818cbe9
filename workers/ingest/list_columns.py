"""Which column of a list holds the trailers, and which say something about their films."""

import re
from collections import Counter

from schemas.errors import BadInputError
from schemas.links import is_link
from workers.ingest import hyperlinks
from workers.ingest.delimited import DELIMITERS
from workers.ingest.locations import is_media_name, looks_like_location
from workers.ingest.sheets import Row
from workers.ingest.tables import Table, headings, named_columns, plain

_NAMES = {
    "id": "externalid id filmid movieid titleid imdbid tmdbid idpelicula",
    "title": "title trailertitle filmtitle movietitle name filmname moviename film movie "
    "tmdbtitle titulo titre titel nombre pelicula",
    "year": "year releaseyear ano anio annee jahr",
    "release date": "releasedate released estreno fechadeestreno",
    "genres": "genres genre generos genero",
    "synopsis": "synopsis overview plot description summary sinopsis descripcion resumen",
    "tags": "tags tag filmtags movietags etiquetas",
    "available from": "availablefrom availabilitystart availablestart availablesince "
    "availfrom licencestart licensestart windowstart validfrom disponibledesde",
    "available until": "availableuntil availableto availabletill availablethrough availabilityend "
    "availableend availuntil licenceend licenseend windowend validuntil validto disponiblehasta",
}
_TRAILER = re.compile(
    r"(trailer|teaser|video|youtube|yt|image|still)*"
    r"(urls?|uri|links?|file|filename|filepath|path|source|(youtube|yt)(video)?(key|id))"
    r"|(trailer|teaser|video|still|image)s?|youtube|enlace|archivo|lien|fichier|datei"
)
_ABOUT_A_TRAILER = re.compile("trailer|teaser|video|youtube|vimeo")
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_LINK_WITH_COMMAS = re.compile(r"\w+://[^\s:]*(,[^\s:]*/[^\s:]*|\.[a-z]\w{2,3})")


def header_score(row: Row, column: str | None) -> int:
    filled = [cell for cell in row if cell]
    if any(map(_holds_location, filled)):
        return -1
    known = len(named_columns(row, _NAMES)) if len(filled) > 1 else 0
    return known + 2 * bool(named_places(row, column))


def split_score(table: Table) -> int:
    """How well a delimiter, or none, cuts the links out of the lines."""
    may_be_lines = not table.sheet.delimiter and not table.sheet.name.lower().endswith(".csv")
    score = 0
    for row in table.sample:
        if may_be_lines and _is_one_location_with_delimiters(row[0]):
            score += 4
        elif locations := [cell for cell in row if _holds_location(cell)]:
            is_clean = not all(map(_DELIMITER.search, locations))
            score += 2 * is_clean + (len(row) > 1)
    return score


def named_places(header: Row, column: str | None) -> list[int]:
    """The columns that are headed as the trailer's."""
    if column and not column.isdecimal():
        return [place for place, heading in enumerate(header) if plain(heading) == plain(column)]
    return [place for place, heading in enumerate(headings(header)) if _TRAILER.fullmatch(heading)]


def link_places(table: Table, at_least: int = 1) -> list[int]:
    """The columns that have links or files in their first rows."""
    counts = Counter(p for row in table.sample for p, c in enumerate(row) if _holds_location(c))
    return sorted(place for place, count in counts.items() if count >= at_least)


def columns_of(table: Table, column: str | None) -> dict[str, int]:
    """Where each field is. `column` is the trailer's heading, or its number from 1."""
    if column and column.isdecimal() and int(column):
        places = [int(column) - 1]
    elif places := named_places(table.header, column):
        places = places if column else _likeliest(table, places)
    elif column:
        raise BadInputError(f"The list has no column named '{column}'.")
    else:
        places = _unnamed(table)
    if len(places) > 1:
        names = " and ".join(_label(table.header, place) for place in places)
        raise BadInputError(
            f"Columns {names} could each hold the trailer. Give --column a name or a number."
        )
    others = named_columns(table.header, _NAMES) if table.header else _title(table)
    return {"trailer": places[0]} | others


def holds_keys(header: Row, place: int) -> bool:
    """Whether a column may have YouTube's bare keys for links."""
    return place < len(header) and bool(re.search("youtube|^yt", plain(header[place])))


def _holds_location(cell: str) -> bool:
    return isinstance(cell, hyperlinks.Linked) or looks_like_location(hyperlinks.target(cell))


def _is_one_location_with_delimiters(line: str) -> bool:
    """Links and file names can have commas in them."""
    first, *rest = _DELIMITER.split(line)
    if not rest or "\t" in line or is_media_name(first) or not looks_like_location(line):
        return False
    return " " not in line and line.count("://") == 1 if is_link(line) else "://" not in line


def _likeliest(table: Table, named: list[int]) -> list[int]:
    hinted = (place for place, h in enumerate(table.header) if _ABOUT_A_TRAILER.search(plain(h)))
    places = sorted({*named, *set(hinted).intersection(link_places(table))})
    filled = [place for place in places if any(table.column(place))]
    if len(filled) <= 1:
        return filled or named[:1]
    # A "source" may be a studio, and a "video" may be true or false.
    return [
        place
        for place in filled
        if holds_keys(table.header, place) or any(map(_holds_location, table.column(place)))
    ] or filled


def _unnamed(table: Table) -> list[int]:
    if not table.header and all(len(row) == 1 for row in table.sample):
        return [0]
    split = (row for row in table.sample if len(row) > 1 and table.sheet.delimiter == ",")
    if not table.header and any(_LINK_WITH_COMMAS.fullmatch(",".join(row)) for row in split):
        raise BadInputError(
            "The links seem to have commas. Put quotes around them, or save them as a .txt file."
        )
    if not (places := link_places(table)):
        raise BadInputError("No column holds the trailers. Head one 'url', or pass --column.")
    return places


def _label(header: Row, place: int) -> str:
    return f"'{header[place]}'" if any(header[place : place + 1]) else str(place + 1)


def _title(table: Table) -> dict[str, int]:
    """Without a header, the only column of words is taken for the title."""
    worded = {
        place
        for row in table.sample
        if any(map(_holds_location, row))
        for place, cell in enumerate(row)
        if any(map(str.isalpha, cell)) and not looks_like_location(cell)
    }
    beside = worded.difference(link_places(table))
    return {"title": beside.pop()} if len(beside) == 1 else {}
