"""Tables as people save them, whatever the kind of file, and wherever the header stands."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from io import BytesIO
from math import inf
from typing import TypeVar

from schemas.errors import BadInputError
from schemas.records import Refusal
from workers.ingest import delimited, json_records
from workers.ingest.sheets import KEYS_ROW, Limits, Row, Rows, Sheet

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
NOTHING = {"", "n/a", "#n/a", "nan", "<na>", "nat", "null", "\\n", "-", "(no genres listed)"}
_FAILED_FORMULA = re.compile(r"#(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|UNCALCULATED)!|#NAME\?|#{4,}")
_DRESSED_ID = re.compile(r'(\d+)(?:\.0+|,00?)|="(.*)"')
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")

# How much a row looks like the header: 0 for not at all, and less for a row that looks like data.
HeaderScore = Callable[[Row], int]
Parsed = TypeVar("Parsed")


class Table:
    """A sheet and its header, which is empty if it has none."""

    def __init__(self, sheet: Sheet, score: HeaderScore) -> None:
        self.sheet = sheet
        top = sheet.top()
        self.header_number = KEYS_ROW if KEYS_ROW in top else _header_number(top, score)
        self.header = top.get(self.header_number, [])
        self.sample = [row for number, row in top.items() if number > self.header_number]

    def column(self, place: int) -> Iterator[str]:
        for _, row in self.body(self.sheet.rows()):
            if isinstance(row, list) and place < len(row) and row[place].lower() not in NOTHING:
                yield row[place]

    def read(
        self, columns: Mapping[str, int], parse: Callable[[dict[str, str]], Parsed]
    ) -> Iterator[Parsed | Refusal]:
        """Parse each row's filled cells, by field. A bad row is refused, and the rest go on."""
        for number, row in self.body(self.sheet.rows()):
            try:
                yield parse(self._cells(row, columns))
            except BadInputError as error:
                yield Refusal(source=f"{self.sheet.row_name} {number}", reason=str(error))

    def body(self, rows: Rows) -> Rows:
        header, start = self.header, self.header_number
        # Files that were joined repeat the header.
        return (each for each in rows if each[0] > start and each[1] != header)

    def fault(self, row: Row | BadInputError) -> str | None:
        """Why the row cannot be read, whatever its cells say."""
        if isinstance(row, BadInputError):
            return str(row)
        if self.sheet.delimiter and self.header and any(row[len(self.header) :]):
            return "The row has more cells than the header. Put quotes around text."
        return None

    def _cells(self, row: Row | BadInputError, columns: Mapping[str, int]) -> dict[str, str]:
        if (fault := self.fault(row)) or isinstance(row, BadInputError):
            raise BadInputError(fault)
        cells = {}
        for field, place in columns.items():
            if place < len(row) and (cell := row[place]).lower() not in NOTHING:
                if fault := failed_formula(field, cell):
                    raise BadInputError(fault)
                cells[field] = cell
        return cells


def failed_formula(field: str, cell: str) -> str | None:
    if cell[0] == "#" and _FAILED_FORMULA.fullmatch(cell):
        return f"The {field} is {cell}, as its formula gave no value."
    return None


def _header_number(top: dict[int, Row], score: HeaderScore) -> int:
    scores = {number: score(row) for number, row in top.items()}
    # One row like data may be a note, such as "Exported from https://…". Two are the table.
    _, end, *_ = [*(number for number in top if scores[number] < 0), inf, inf]
    candidates = (number for number in top if scores[number] > 0 and number < end)
    return max(candidates, key=lambda n: (scores[n], sum(map(bool, top[n]))), default=-1)


def load(argument: str, limits: Limits) -> tuple[bytes, str]:
    """The bytes of a file, or of standard input for "-", and what to call it."""
    data = BytesIO()
    try:
        with nullcontext(sys.stdin.buffer) if argument == "-" else open(argument, "rb") as file:
            limits.check_size(os.fstat(file.fileno()).st_size)
            while data.write(file.read(2**20)):  # a pipe has no size
                limits.check_size(data.tell())
    except OSError as error:
        raise BadInputError(f"{argument} cannot be read: {error.strerror}.") from error
    return data.getvalue(), "standard input" if argument == "-" else argument


def tables_in(
    data: bytes,
    name: str,
    limits: Limits,
    score: HeaderScore,
    split_score: Callable[[Table], int] = lambda _: 0,
) -> list[Table]:
    """One for each sheet. The content says what kind of file it is, since a pipe has no name.

    Text is split by the delimiter that gives the best header, or else the best `split_score`.
    """
    if data.startswith(_OLD_OFFICE):
        raise BadInputError("The workbook is an old .xls, or has a password. Save it as xlsx.")
    if data.startswith(_ZIP):
        from workers.ingest import workbooks  # slow to import, and it brings numpy

        return [Table(sheet, score) for sheet in workbooks.sheets(data, name, limits)]
    text = text_of(data)
    if "\0" in text[:16]:
        raise BadInputError("The file is not text. Save it as CSV in UTF-8, or as xlsx.")
    if json_records.is_json(text) or name.lower().endswith((".jsonl", ".ndjson")):
        return [Table(json_records.sheet(text, name, limits), score)]
    limits.check_rows(delimited.line_count(text))
    sheets = (
        Sheet(name, partial(delimited.rows, text, delimiter), delimiter=delimiter, text=text)
        for delimiter in ["", *delimited.DELIMITERS]
    )
    readings = (Table(sheet, score) for sheet in sheets)
    return [max(readings, key=lambda table: (score(table.header), split_score(table)))]


def text_of(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit  # slow to import, and most commands read no table

    return UnicodeDammit(data or b"\n", user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def plain(heading: str) -> str:
    """Without case, spaces and accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def headings(header: Row) -> list[str]:
    """Plain, and without remarks such as the end of "Rating (1-5)"."""
    return [plain(re.sub(r"(?<=.)[(\[].*", "", heading)) for heading in header]


def named_columns(header: Row, names: Mapping[str, str]) -> dict[str, int]:
    """Where each field is. `names` says what its column may be called, the likeliest first."""
    found = headings(header)
    return {
        field: places[0]
        for field, aliases in names.items()
        if (places := [found.index(alias) for alias in aliases.split() if alias in found])
    }


def words(cell: str) -> str:
    """The same text for spellings that look the same."""
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ")


def identifier(cell: str) -> str:
    """Spreadsheets and pandas turn whole numbers into decimals, or worse."""
    if cell.isascii() and cell.isalnum():
        return cell
    if _ROUNDED_ID.fullmatch(cell):
        raise BadInputError(f"A spreadsheet has rounded the id {cell}. Format its column as text.")
    return undressed(cell)


def undressed(cell: str) -> str:
    """17 for 17.0, and 007 for ="007"."""
    return words(found[1] or found[2] if (found := _DRESSED_ID.fullmatch(cell)) else cell)
