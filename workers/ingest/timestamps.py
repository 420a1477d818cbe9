"""Dates and times as programs and spreadsheets write them. Without a zone, they are UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from schemas.errors import BadInputError

_NUMBER = re.compile(r"\d+([.,]\d*)?([eE]\+?\d+)?")
_GROUPED = re.compile(r"\d{1,3}([,.\s]\d{3}){2,}")  # Unix time, as a spreadsheet shows big numbers
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")  # 20240201, perhaps with a time
_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d")
_PLAIN_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?: (\d\d?):(\d\d)(?::(\d\d))?)?")
# dateutil reads GMT+1 as POSIX does, an hour behind, and stumbles on the zone's name after it.
_AROUND_OFFSET = re.compile(r"(GMT|UTC)(?=[+-]\d)|\(.*\)$")
_ZONE_HOURS = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = range(20_000, 80_000)
_EARLIEST_SECONDS, LATEST_SECONDS = 1e8, 1e11


def is_day_first(cells: Iterable[str]) -> bool:
    """How a column writes dates like 01/02/2024. One that can go only one way settles it."""
    examples: dict[bool | None, str] = {}
    for cell in cells:
        found = None if cell.isdecimal() else _YEAR_LAST.search(cell)
        if found and (first := int(found[1])) != int(found[3]):
            is_clear = max(first, int(found[3])) > 12
            examples.setdefault(first > 12 if is_clear else found[2] == "." or None, cell)
    if True in examples and False in examples:
        raise BadInputError(
            f"'{examples[True]}' has the day first, and '{examples[False]}' the month. "
            "Write all dates like 2024-02-01."
        )
    if examples.keys() == {None}:
        raise BadInputError(
            f"In '{examples[None]}', either the day or the month could be first. "
            "Write the dates like 2024-02-01."
        )
    return True in examples


def parse(cell: str, *, day_first: bool) -> datetime:
    try:
        if _GROUPED.fullmatch(cell):
            return _from_number(float(re.sub(r"\D", "", cell)))
        if _NUMBER.fullmatch(cell) and not _COMPACT.fullmatch(cell):
            return _from_number(float(cell.replace(",", ".")))
        found = _from_text(cell, day_first=day_first)
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise BadInputError(f"'{cell}' is not a time. Write it like 2024-02-01 20:15.") from None


def _from_number(number: float) -> datetime:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    while number > LATEST_SECONDS:  # milliseconds, or finer
        number /= 1000
    if number < _EARLIEST_SECONDS:
        raise ValueError
    return datetime.fromtimestamp(number, UTC)


def _from_text(cell: str, *, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    if plain := _PLAIN_YEAR_LAST.fullmatch(cell):  # many times faster than dateutil
        first, second, year, hour, minute, seconds = map(int, plain.groups("0"))
        day, month = (first, second) if day_first else (second, first)
        return datetime(year, month, day, hour, minute, seconds)
    day_first = day_first and bool(_YEAR_LAST.search(cell))
    cell = _AROUND_OFFSET.sub(" ", cell)
    found = parser.parse(cell, default=datetime.min, dayfirst=day_first, tzinfos=_zone)
    if found.year == datetime.min.year:
        raise ValueError
    return found


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is None and name and name not in _ZONE_HOURS:
        raise BadInputError(f"{name} is not a time zone that is clear. Write it like +01:00.")
    seconds = _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset
    return timezone(timedelta(seconds=seconds))
