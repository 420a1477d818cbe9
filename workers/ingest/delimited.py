"""The lines of a text file, and their cells."""

import csv
import io
import re
from collections.abc import Iterator

from schemas.errors import BadInputError
from workers.ingest.sheets import Rows

DELIMITERS = "\t,;|"

_LONGEST_LINE = 10**6
_WHOLE_LINES = re.compile(r".{1,10000}[^\r\n]*(\r\n?|\n)?", re.DOTALL)
_REMARK = re.compile(r"\s*(#\s|#[^,;|\t]*$|//\s|```|sep=.$)")
_STRAY_QUOTE = "A quotation mark is out of place. Quote the whole cell, and double those inside it."


def line_count(text: str) -> int:
    return max(text.count("\n"), text.count("\r"))


def lines(text: str) -> Iterator[str]:
    # A few at a time, since StringIO takes four bytes a character.
    for some in _WHOLE_LINES.finditer(text):
        if some.end() - some.start() > _LONGEST_LINE:
            raise BadInputError("A line has about a million characters or more. Is this a table?")
        yield from io.StringIO(some[0], newline=None)


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines(text), 1):
        if not line.isspace() and not _REMARK.match(line):
            yield number, line.strip()


def rows(text: str, delimiter: str) -> Rows:
    """Without a delimiter, each line is one cell."""
    if not delimiter:
        yield from ((number, [_unquoted(line)]) for number, line in filled_lines(text))
        return
    # After a quotation that was left open, the lines that it swallowed are read again.
    taken: list[str] = []
    again: list[str] = []

    def feed(fresh: Iterator[str]) -> Iterator[str]:
        while line := again.pop() if again else next(fresh, ""):
            taken.append(line)
            yield line

    fresh, number = lines(text), 0
    while True:
        try:
            for cells in csv.reader(
                feed(fresh), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                taken.clear()
                number, row = number + 1, [*map(str.strip, cells)]
                if any(row) and (len(row) > 1 or not _REMARK.match(row[0])):
                    yield number, row
            return
        except csv.Error:
            again += reversed(taken[1:])
            taken.clear()
            yield (number := number + 1), BadInputError(_STRAY_QUOTE)


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"').strip() if line[0] == line[-1] == '"' else line
