"""Tables as people save them: any usual encoding and delimiter, perhaps under a title."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice

from bs4.dammit import UnicodeDammit

from schemas.errors import BadInputError

DELIMITERS = ",;\t|"

_HEADER_WITHIN = 20  # rows; a title or notes may stand above it
_NOTHING = {"", "n/a", "#n/a", "nan", "null", "\\n", "-", "(no genres listed)"}

Row = list[str]


def decoded(data: bytes) -> str:
    return UnicodeDammit(data or b"\n", user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def rows(text: str, delimiter: str | None) -> Iterator[Row | BadInputError]:
    """Without a delimiter, each line is one cell, or a comment."""
    lines = io.StringIO(text, newline=None)
    if delimiter is None:
        yield from ([] if line[0] == "#" else [line.strip().strip('"')] for line in lines)
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            yield [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield BadInputError(
                f"A quotation mark is out of place, so lines {first} to {reader.line_num} "
                "were not read. Quote the whole cell, and double the marks inside it."
            )


def top_rows(text: str, delimiter: str) -> list[Row]:
    top = islice(rows(text[: 2**22], delimiter), _HEADER_WITHIN)
    return [row if isinstance(row, list) else [] for row in top]


def plain(name: str) -> str:
    """A heading without its case, spaces and accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def named_columns(header: Row, names: Mapping[str, str]) -> dict[str, int]:
    """Where each field is. `names` says what its column may be called, the likeliest first."""
    headings = [plain(name) for name in header]
    return {
        field: places[0]
        for field, aliases in names.items()
        if (places := [headings.index(alias) for alias in aliases.split() if alias in headings])
    }


def cells(row: Row, header: Row, columns: Mapping[str, int]) -> dict[str, str]:
    """By field, those that are filled."""
    if header and any(row[len(header) :]):
        raise BadInputError("The row has more cells than the header. Put quotes around its text.")
    return {
        field: row[place]
        for field, place in columns.items()
        if place < len(row) and row[place].casefold() not in _NOTHING
    }


def identifier(cell: str) -> str:
    """Spreadsheets and pandas turn whole numbers into decimals."""
    return re.sub(r"^(\d+)(\.0+|,00?)$", r"\1", cell) if cell.endswith("0") else cell
