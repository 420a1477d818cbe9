"""The lines of a text file, and their cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator

from schemas.errors import BadInputError
from workers.ingest.sheets import Rows

DELIMITERS = "\t,;|"

_LONGEST_LINE = 10**6
_WHOLE_LINES = re.compile(r".{1,100000}[^\r\n]*(\r\n?|\n)?", re.DOTALL)
_REMARK = re.compile(r"\s*(#\s|#[^,;|\t]*$|//\s|```|sep=.$)")
_STRAY_QUOTE = "A quotation mark is out of place. Quote the whole cell, and double those inside it."


def line_count(text: str) -> int:
    return max(text.count("\n"), text.count("\r"))


def blocks(text: str) -> Iterator[str]:
    """Some whole lines at a time."""
    for some in _WHOLE_LINES.finditer(text):
        if some.end() - some.start() > _LONGEST_LINE:
            raise BadInputError("A line has about a million characters or more. Is this a table?")
        yield some[0]


def lines(text: str) -> Iterator[str]:
    for block in blocks(text):  # since StringIO takes four bytes a character
        yield from io.StringIO(block, newline=None)


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines(text), 1):
        if not line.isspace() and not _REMARK.match(line):
            yield number, line.strip()


def rows(text: str, delimiter: str) -> Rows:
    """Without a delimiter, each line is one cell."""
    if not delimiter:
        yield from ((number, [_unquoted(line)]) for number, line in filled_lines(text))
        return
    reader = Reader(text, delimiter)
    for block in reader.blocks:
        yield from reader.rows(block)


class Reader:
    """Numbers the rows of a text. Pass each of its `blocks` to `rows`, or `skip` its rows."""

    def __init__(self, text: str, delimiter: str) -> None:
        self.blocks = blocks(text)
        self.number = 0  # of the last row
        self._delimiter = delimiter

    def skip(self, count: int) -> range:
        self.number += count
        return range(self.number - count + 1, self.number + 1)

    def rows(self, block: str) -> Rows:
        """A quotation that runs past the block's end takes the next block along."""
        waiting = deque(lines(block))
        taken: list[str] = []  # by the row that is being read

        def feed() -> Iterator[str]:
            while waiting:
                taken.append(line := waiting.popleft())
                yield line
                if taken and not waiting:
                    waiting.extend(lines(next(self.blocks, "")))

        while waiting:
            try:
                for cells in csv.reader(
                    feed(), delimiter=self._delimiter, skipinitialspace=True, strict=True
                ):
                    taken.clear()
                    self.number += 1
                    row = [*map(str.strip, cells)]
                    if any(row) and (len(row) > 1 or not _REMARK.match(row[0])):
                        yield self.number, row
            except csv.Error:
                # After a quotation that was left open, the lines that it swallowed are read again.
                waiting.extendleft(reversed(taken[1:]))
                taken.clear()
                self.number += 1
                yield self.number, BadInputError(_STRAY_QUOTE)


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"').strip() if line[0] == line[-1] == '"' else line
