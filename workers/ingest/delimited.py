"""The lines of a text file, and their cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import count

from schemas.errors import BadInputError
from workers.ingest.sheets import Rows

DELIMITERS = "\t,;|"

_LONGEST_LINE = 10**6
_WHOLE_LINES = re.compile(r".{1,10000}[^\r\n]*(\r\n?|\n)?", re.DOTALL)
_REMARK = re.compile(r"\s*(#\s|#[^,;|\t]*$|//\s|```|sep=.$)")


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
    feed = _Feed(lines(text))
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    for number in count(1):
        feed.taken.clear()
        try:
            row = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            feed.again.extendleft(reversed(feed.taken[1:]))
            advice = "Quote the whole cell, and double the marks inside it."
            yield number, BadInputError(f"A quotation mark is out of place. {advice}")
        else:
            if any(row) and (len(row) > 1 or not _REMARK.match(row[0])):
                yield number, row


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"').strip() if line[0] == line[-1] == '"' else line


class _Feed(Iterator[str]):
    """Lines that can be read again, so that a quotation left open costs only its own row."""

    def __init__(self, fresh: Iterator[str]) -> None:
        self._fresh = fresh
        self.again: deque[str] = deque()
        self.taken: list[str] = []

    def __next__(self) -> str:
        self.taken.append(line := self.again.popleft() if self.again else next(self._fresh))
        return line
