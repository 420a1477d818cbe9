"""Rows of text, which is what every kind of table file comes down to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from schemas.errors import BadInputError

KEYS_ROW = 0  # the number of a header that is not one of the file's rows
_TOP = 50  # filled rows; a title or notes may stand above the header

Row = list[str]
# Those that are not empty, under the numbers that the user sees. One that is unreadable says why.
Rows = Iterator[tuple[int, Row | BadInputError]]


class Limits(NamedTuple):
    megabytes: int
    rows: int

    def check_size(self, size: int) -> None:
        if size > self.megabytes * 10**6:
            raise BadInputError(f"The file is larger than {self.megabytes:,} MB. Split it up.")

    def check_rows(self, count: int) -> None:
        if count > self.rows:
            raise BadInputError(f"The file has more than {self.rows:,} rows. Split it up.")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Callable[[], Rows]
    row_word: str = "row"
    delimiter: str = ""  # of a text file
    text: str = field(default="", repr=False)  # likewise

    @property
    def row_name(self) -> str:
        """What stands before a row's number in a message."""
        return f"{self.name}, {self.row_word}"

    def top(self) -> dict[int, Row]:
        return {number: row for number, row in islice(self.rows(), _TOP) if isinstance(row, list)}
