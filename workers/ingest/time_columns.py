"""Whole columns of times. Arrow converts what programs write, and `timestamps` reads the rest."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from schemas.viewings import NO_TIME
from workers.ingest import timestamps
from workers.ingest.columns import Cells, Columns, counted, matches

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_ROWS_AT_ONCE = 20_000  # which one impossible date sends the slow way
_TIME_OF_DAY = r"\p{Nd}{1,2}:\p{Nd}{2}[\p{Nd}:.]*[\s\pZ]*[a-zA-Z]*"  # in any script's digits

# Only what can mean nothing else: seconds or finer from 1979 to 2065, and the usual ISO 8601.
_UNIX = r"([3-9]|[12]\d)\d{8}(\d{3}){0,3}(\.\d+)?"
_DATE, _CLOCK = r"(19|20)\d\d-\d\d-\d\d", r"[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_WITHOUT_ZONE = rf"{_DATE}({_CLOCK})?"
_WITH_ZONE = rf"{_DATE}{_CLOCK}(Z| UTC|[+-]\d\d(:?\d\d)?)"


def read(columns: Columns, dates: Cells, times: Cells) -> NDArray[np.int64]:
    """Microseconds since 1970, or NO_TIME."""
    unusual = (each.filter(pc.invert(_is_usual(each))) for each in (dates, times))
    day_first = timestamps.is_day_first(cell for cell, _ in chain(*map(counted, unusual)))

    def parse(cell: str) -> int:
        return (timestamps.parse(cell, day_first=day_first) - _EPOCH) // _MICROSECOND

    cells = _joined(dates, times)
    quick = np.full(len(cells), NO_TIME)
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        _convert(cells[some].combine_chunks(), quick[some])
    is_left = quick == NO_TIME
    rest = pc.if_else(is_left, cells, None)
    return np.where(is_left, columns.numbers(rest, parse, np.int64(NO_TIME)), quick)


def _is_usual(cells: Cells) -> pa.Array:
    return matches(cells, "|".join(_CONVERTERS))


def _joined(dates: Cells, times: Cells) -> Cells:
    """A table may have a column for each, or the whole moment in either."""
    if dates.null_count == len(dates):
        return times
    is_clock = matches(times, _TIME_OF_DAY)
    both = pc.binary_join_element_wise(dates, pc.if_else(is_clock, times, None), " ")
    return pc.coalesce(both, times, dates)


def _convert(cells: pa.Array, into: NDArray[np.int64]) -> None:
    for pattern, converter in _CONVERTERS.items():
        if (is_such := matches(cells, pattern)).true_count:
            with suppress(pa.ArrowInvalid):
                into[np.asarray(is_such)] = converter(cells.filter(is_such))


def _from_unix(cells: pa.Array) -> NDArray[np.int64]:
    seconds = np.array(cells.cast(pa.float64()))
    while (is_finer := seconds > timestamps.LATEST_SECONDS).any():
        seconds[is_finer] /= 1000
    part, whole = np.modf(seconds)
    return np.asarray(whole.astype(np.int64) * 10**6 + np.rint(part * 10**6).astype(np.int64))


def _from_iso(cells: pa.Array, zone: str | None = None) -> NDArray[np.int64]:
    return np.asarray(cells.cast(pa.timestamp("us", zone)).cast(pa.int64()))


_CONVERTERS: dict[str, Callable[[pa.Array], NDArray[np.int64]]] = {
    _UNIX: _from_unix,
    _WITHOUT_ZONE: _from_iso,
    _WITH_ZONE: lambda cells: _from_iso(pc.replace_substring(cells, " UTC", "Z"), "UTC"),
}
