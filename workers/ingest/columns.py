"""Large tables, read once and parsed a column at a time."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from schemas.errors import BadInputError
from schemas.records import Refusal
from schemas.viewings import Coded
from workers.ingest import batches, tables
from workers.ingest.tables import Table

Cells: TypeAlias = pa.ChunkedArray  # of text, with a null for an empty cell
Number = TypeVar("Number", bound=np.number[Any])
Parsed = TypeVar("Parsed")

_REFUSALS_KEPT = 20
_NOTHING = pa.array(tables.NOTHING)


class Columns:
    """The cells of several tables, by field. A row is refused for the first fault that is found."""

    def __init__(self, places: Mapping[Table, Mapping[str, int]]) -> None:
        fields = dict.fromkeys(field for its in places.values() for field in its)
        chunks: dict[str, list[pa.Array]] = {field: [] for field in fields}
        numbers, faults = [np.empty(0, np.int32)], []
        self._sheets: list[tuple[int, str]] = []  # where each starts, and what its rows are called
        for table, its in places.items():
            self._sheets.append((sum(map(len, numbers)), table.sheet.row_name))
            for batch in batches.of(table, list(its.values())):
                found = dict(zip(its, map(_filled, batch.columns), strict=True))
                for field in fields:
                    chunks[field].append(found.get(field, pa.nulls(len(batch.faults), pa.string())))
                numbers.append(batch.numbers)
                faults.append(_with_failed_formulas(batch.faults, found))
        self._cells = {field: pa.chunked_array(chunks[field], pa.string()) for field in fields}
        self._numbers = np.concatenate(numbers)
        self._reasons: dict[int, str] = {}
        self.is_kept = np.ones(len(self._numbers), bool)
        reasons = pa.chunked_array(faults, pa.string())
        self._refuse(reasons.is_valid(), lambda row: reasons[row].as_py())

    def __getitem__(self, field: str) -> Cells:
        if field in self._cells:
            return self._cells[field]
        return pa.chunked_array([pa.nulls(len(self.is_kept), pa.string())])

    @property
    def refused(self) -> int:
        return int(np.count_nonzero(~self.is_kept))

    @property
    def refusals(self) -> list[Refusal]:
        """The first few."""
        first = sorted(self._reasons.items())[:_REFUSALS_KEPT]
        return [Refusal(source=self._source(row), reason=reason) for row, reason in first]

    def texts(self, cells: Cells, parse: Callable[[str], str]) -> Coded:
        """`parse` is given an empty cell too. Its results are sorted, and "" counts as none."""
        distinct, codes = _encoded(cells.fill_null(""))
        parsed = list(self._parsed(distinct, codes, parse, ""))
        values = sorted(set(parsed) - {""})
        places = {value: place for place, value in enumerate(values)}
        return Coded(values, np.array([places.get(each, -1) for each in parsed], np.int32)[codes])

    def numbers(
        self, cells: Cells, parse: Callable[[str], float], empty: Number
    ) -> NDArray[Number]:
        distinct, codes = _encoded(cells)
        parsed = np.fromiter(self._parsed(distinct, codes, parse, empty.item()), type(empty))
        return np.append(parsed, empty)[codes]

    def _parsed(
        self,
        distinct: pa.Array,
        codes: NDArray[np.int32],
        parse: Callable[[str], Parsed],
        bad: Parsed,
    ) -> Iterator[Parsed]:
        """Each distinct cell once. The rows that hold a bad one are refused."""
        reasons = {}
        for code, cell in enumerate(each_of(distinct)):
            try:
                yield parse(cell)
            except BadInputError as error:
                reasons[code] = str(error)
                yield bad
        if reasons:
            self._refuse(np.isin(codes, list(reasons)), lambda row: reasons[codes[row]])

    def _refuse(self, is_bad: ArrayLike, reason: Callable[[int], str]) -> None:
        rows = np.flatnonzero(self.is_kept & np.asarray(is_bad))
        self.is_kept[rows] = False
        self._reasons |= {row: reason(row) for row in rows[:_REFUSALS_KEPT].tolist()}

    def _source(self, row: int) -> str:
        row_name = next(name for start, name in reversed(self._sheets) if start <= row)
        return f"{row_name} {self._numbers[row]}"


def each_of(cells: pa.Array) -> Iterator[str]:
    """Without making strings of them all at once."""
    for start in range(0, len(cells), step := 100_000):
        yield from cells[start : start + step].to_pylist()


def counted(cells: Cells) -> Iterator[tuple[str, int]]:
    """Each distinct filled cell, in the file's order, and how often it comes."""
    found = cells.drop_null().value_counts()
    return zip(each_of(found.field("values")), found.field("counts").to_pylist(), strict=True)


def matches(cells: Cells | pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^({pattern})$").fill_null(False)


def _filled(cells: pa.Array) -> pa.Array:
    is_empty = pc.is_in(pc.ascii_lower(cells), _NOTHING)
    return pc.if_else(is_empty, None, cells) if is_empty.true_count else cells


def _with_failed_formulas(faults: pa.Array, cells: Mapping[str, pa.Array]) -> pa.Array:
    for field, its in cells.items():
        if pc.starts_with(its, "#").true_count:
            failed = [cell and tables.failed_formula(field, cell) for cell in its.to_pylist()]
            faults = pc.coalesce(faults, pa.array(failed, pa.string()))
    return faults


def _encoded(cells: Cells) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct cells, and each row's place among them, or -1."""
    chunks = cells.dictionary_encode().chunks  # they share one dictionary
    codes = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32()).fill_null(-1)
    return chunks[0].dictionary if chunks else pa.array([], pa.string()), codes.to_numpy()
