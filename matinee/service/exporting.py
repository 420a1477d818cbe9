"""Writing the catalogue out for other programs."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from workers.drafts import draft_of

if TYPE_CHECKING:
    from schemas.records import TrailerDetails

_LABELS_IN_CELL = 3
_PLAIN = ("id", "external_id", "title", "year", "synopsis", "source", "kind", "state", "error")
_MEASURED = ("duration", "width", "height")
_LABELLED = ("predicted_genres", "objects", "actions")


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"


def save(trailers: Iterable[TrailerDetails], file: Path, format: Format) -> None:
    # Without the byte order mark, Excel takes a CSV file for the local encoding.
    encoding = "utf-8-sig" if format is Format.CSV else "utf-8"
    # Something like /dev/stdout must stay what it is, so it is written in place.
    is_special = file.is_symlink() or (file.exists() and not file.is_file())
    target = nullcontext(file) if is_special else draft_of(file)
    with target as path, path.open("w", encoding=encoding, newline="") as out:
        write(trailers, out, format)


def write(trailers: Iterable[TrailerDetails], out: TextIO, format: Format) -> None:
    if format is Format.CSV:
        table = csv.writer(out)
        table.writerow([*_PLAIN, *_MEASURED, "shots", "genres", *_LABELLED])
        table.writerows(map(_as_text, _row(trailer)) for trailer in trailers)
    elif format is Format.JSONL:
        out.writelines(f"{trailer.model_dump_json()}\n" for trailer in trailers)
    else:
        out.write("[")
        for position, trailer in enumerate(trailers):
            out.write(f"{',' if position else ''}\n{trailer.model_dump_json()}")
        out.write("\n]\n")


def _row(trailer: TrailerDetails) -> list[object]:
    labels = (getattr(trailer, name)[:_LABELS_IN_CELL] for name in _LABELLED)
    return [
        *(getattr(trailer, name) for name in (*_PLAIN, *_MEASURED)),
        len(trailer.shots),
        "|".join(trailer.genres),
        *("|".join(each.label for each in best) for best in labels),
    ]


def _as_text(cell: object) -> object:
    """Stop a spreadsheet from running a cell as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
