"""Huge tables are refused, or read, in a process that has little memory and time."""

import os
import subprocess
import sys

import pytest

from tests.tables import as_xlsx, with_sheet_xml
from workers.ingest import lists, viewings

LINK = "https://films.example/a.mp4"
BOOK = as_xlsx([["url"], [LINK]])
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (800 * 10**6,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from schemas.errors import BadInputError
from workers.ingest import inputs, tables
try:
    if sys.argv[1] == "list":
        print(*inputs.expand(sys.argv[2:]))
    else:
        from workers.ingest import viewings  # pyarrow takes much of the address space
        viewings.read_viewings(*tables.load(sys.argv[2], viewings.LIMITS))
except BadInputError as error:
    print(error)
"""


def capped(kind, file, **options):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    command = [sys.executable, "-c", CAPPED, kind, file]
    return subprocess.check_output(command, text=True, env=environment, **options)


@pytest.fixture
def file(tmp_path):
    yield tmp_path / "table.txt"
    (tmp_path / "table.txt").unlink()


@pytest.mark.parametrize(("kind", "limits"), [("list", lists.LIMITS), ("seen", viewings.LIMITS)])
def test_too_many_rows_or_bytes_are_refused(kind, limits, file):
    file.write_bytes(b"viewer,film,url\n" + b"1\n" * limits.rows)
    assert f"more than {limits.rows:,} rows" in capped(kind, file)
    os.truncate(file, limits.megabytes * 10**6 + 1)
    assert f"larger than {limits.megabytes:,} MB" in capped(kind, file)


def test_endless_standard_input_is_refused():
    with open("/dev/zero") as endless:
        assert "larger than" in capped("list", "-", stdin=endless)


def test_an_endless_line_is_refused(file):
    file.write_bytes(b"url\n" + b"," * 10**8)
    assert "million characters" in capped("list", file)


@pytest.mark.parametrize(
    ("chunk", "times", "cause"),
    [(b" " * 10**6, 501, "unpacks to 501 MB"), (b"<c/>" * 250_000, 100, "unpacks to 100 MB")],
    ids=["too large", "too tightly packed"],
)
def test_a_workbook_that_unpacks_to_something_huge_is_refused(chunk, times, cause, file):
    def swell(xml):
        before, end, after = xml.partition(b"</row>")
        return [before, *[chunk] * times, end, after]

    file.write_bytes(with_sheet_xml(BOOK, swell))
    assert cause in capped("list", file)


def test_a_workbook_with_too_many_rows_is_refused(file):
    def lengthen(xml):
        before, end, after = xml.partition(b"</sheetData>")
        rows = b"".join(b'<row r="%d"></row>' % (n + 3) for n in range(lists.LIMITS.rows))
        return [before, rows, end, after]

    file.write_bytes(with_sheet_xml(BOOK, lengthen))
    assert "rows. Split it up" in capped("list", file)


def test_a_small_workbook_that_spans_a_whole_sheet_is_read(file):
    def stretch(xml):
        corner = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        merged = b'<mergeCells><mergeCell ref="B3:XFD1048575"/></mergeCells>'
        assert b'"A1:A2"' in xml
        return [xml.replace(b"A1:A2", b"A1:XFD1048576").replace(b"</sheetData>", corner + merged)]

    file.write_bytes(with_sheet_xml(BOOK, stretch))
    assert capped("list", file).startswith(f"location='{LINK}'")
