"""One table, saved in each of the ways that people save them."""

import csv
import io
import json
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_json(rows, **style):
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]], **style).encode()


def as_json_lines(rows, **style):
    return "\n".join(json.dumps(each, **style) for each in json.loads(as_json(rows))).encode()


def as_xlsx(*sheets, edit=lambda sheet: None):
    """The sheets are named A, B and so on. `edit` is given the last."""
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in zip("ABCD", sheets, strict=False):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(sheet)
    book.save(file)
    return file.getvalue()


def with_sheet_xml(workbook, change):
    """For what other programs write. `change` turns the first sheet's XML into chunks of new."""
    old, file = ZipFile(io.BytesIO(workbook)), io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            xml = old.read(name)
            with new.open(name, "w") as part:
                part.writelines(change(xml) if name.endswith("sheet1.xml") else [xml])
    return file.getvalue()


SAVERS = {
    "csv": as_csv,
    "quoted": partial(as_csv, quoting=csv.QUOTE_ALL, encoding="utf-8-sig"),
    "semicolons": partial(as_csv, delimiter=";", encoding="cp1252"),
    "tabs": partial(as_csv, delimiter="\t", encoding="utf-16"),
    "titled": lambda rows: as_csv([["Trailers"], ["From", "https://cms.example"], [], *rows, []]),
    "upper case": lambda rows: as_csv([[name.upper() for name in rows[0]], *rows[1:]]),
    "reversed": lambda rows: as_csv([row[::-1] for row in rows]),
    "json": as_json,
    "indented json": partial(as_json, indent=2, ensure_ascii=False),
    "json lines": as_json_lines,
    "jq": partial(as_json_lines, indent=2),
    "xlsx": as_xlsx,
    "later sheet": lambda rows: as_xlsx([["Notes"]], [["May"], [], *([None, *r] for r in rows)]),
}
