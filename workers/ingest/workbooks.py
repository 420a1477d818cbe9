"""The visible sheets of an xlsx workbook, with each cell as its author sees it.

openpyxl's streaming mode drops links and trusts a sheet's declared size, and its other mode makes
an object for every cell of a merged range. So this drives the parser that is under both.
"""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from schemas.errors import BadInputError
from workers.ingest.hyperlinks import Linked, from_formula
from workers.ingest.sheets import Limits, Rows, Sheet

_UNPACKED_MEGABYTES = 500
_TIGHTEST_PACKING = 100  # real sheets shrink about tenfold
_SMALL_BYTES = 10**7
_ROW_END = b"</row>"

_Grid = dict[int, dict[int, str]]  # the filled cells, by row and column


def sheets(data: bytes, name: str, limits: Limits) -> list[Sheet]:
    try:
        _check_size(ZipFile(BytesIO(data)), limits)
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl could not save
            grids = dict(_grids(data))
    except (BadInputError, MemoryError):
        raise
    except Exception as error:  # a damaged part can raise nearly anything
        raise BadInputError(
            "The file is damaged, or is not an xlsx workbook. Save it as xlsx or CSV."
        ) from error
    return [
        Sheet(f"{name}, sheet '{title}'" if len(grids) > 1 else name, partial(_rows, grid))
        for title, grid in grids.items()
    ]


def _check_size(archive: ZipFile, limits: Limits) -> None:
    # zipfile never unpacks more than the size that a part declares.
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    unpacked, packed = sum(p.file_size for p in parts), sum(p.compress_size for p in parts)
    if unpacked > min(_UNPACKED_MEGABYTES * 10**6, _SMALL_BYTES + _TIGHTEST_PACKING * packed):
        raise BadInputError(f"The workbook unpacks to {unpacked // 10**6:,} MB. Save it as CSV.")
    rows = 0
    for part in parts:
        with archive.open(part) as xml:
            tail = b""  # a tag may lie across two chunks
            while chunk := xml.read(2**22):
                limits.check_rows(rows := rows + (tail + chunk).count(_ROW_END))
                tail = chunk[1 - len(_ROW_END) :]


def _grids(data: bytes) -> Iterator[tuple[str, _Grid]]:
    reader: Any = ExcelReader(BytesIO(data), keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    apply_stylesheet(reader.archive, reader.wb)
    for sheet, part in reader.parser.find_sheets():
        if sheet.state == "visible" and part.Type.endswith("/worksheet"):
            yield sheet.name, _SheetReader(reader, part.target).grid()


class _SheetReader(WorkSheetParser):
    def __init__(self, reader: Any, path: str) -> None:
        book, links_path = reader.wb, get_rels_path(path)  # type: ignore[no-untyped-call]
        source, strings = reader.archive.open(path), reader.shared_strings
        super().__init__(source, strings, True, book.epoch, book._date_formats)
        formats = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        self._formats = {n: formats.get(s.numFmtId, "") for n, s in enumerate(book._cell_styles)}
        has_links = links_path in reader.valid_files
        links = get_dependents(reader.archive, links_path) if has_links else []
        self._links = {link.Id: link.Target for link in links}
        self._formulas: dict[tuple[int, int], str] = {}
        self._grid: _Grid = {}

    def grid(self) -> _Grid:
        for _ in self.parse():
            self.row_dimensions.clear()
        for (row, column), formula in self._formulas.items():
            if linked := from_formula(formula, self._cell_at):
                self._grid.setdefault(row, {})[column] = linked
        for link in self.hyperlinks.hyperlink:
            if address := self._links.get(link.id):
                address += f"#{link.location}" if link.location else ""
                for cells, column in self._left_edge(link.ref):
                    cells[column] = Linked(cells.get(column, ""), address)
        for merged in self.merged_cells.mergeCell if self.merged_cells else []:
            if text := self._cell_at(merged.ref.partition(":")[0]):
                for cells, column in self._left_edge(merged.ref):
                    cells[column] = text
        return self._grid

    def parse_cell(self, element: Element) -> Any:
        cell = super().parse_cell(element)
        text = _text(cell["value"], self._formats.get(cell["style_id"], ""))
        if element.find(FORMULA_TAG) is not None:
            formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
            if isinstance(formula, str) and "HYPERLINK" in formula.upper():
                self._formulas[cell["row"], cell["column"]] = formula
            if cell["value"] is None and cell["data_type"] == "n":  # as scripts write formulas
                text = "#UNCALCULATED!"
        if text:
            self._grid.setdefault(cell["row"], {})[cell["column"]] = text
        return cell

    def _cell_at(self, coordinate: str) -> str:
        row, column = coordinate_to_tuple(coordinate)
        return self._grid.get(row, {}).get(column, "")

    def _left_edge(self, area: str) -> Iterator[tuple[dict[int, str], int]]:
        left, top, _, bottom = (edge or 1 for edge in range_boundaries(area))
        rows = range(top, bottom + 1)
        for row in rows if len(rows) < len(self._grid) else self._grid:
            if row in rows and row in self._grid:
                yield self._grid[row], left


def _text(value: object, number_format: str) -> str:
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    if isinstance(value, int | float) and not isinstance(value, bool):
        if number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        if value % 1 == 0:  # an id shown as 0015624 is kept as 15624
            return str(int(value)).zfill(len(re.sub(r".*[^0].*", "", number_format)))
    return "" if value is None else str(value).replace("_x000D_", "").strip()


def _rows(grid: _Grid) -> Rows:
    for number, cells in grid.items():
        row = [""] * max(cells)
        for column, text in cells.items():
            row[column - 1] = text
        yield number, row
