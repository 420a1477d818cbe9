"""Reading a table of what is known about viewers."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from schemas.errors import BadInputError
from schemas.records import Refusal, storable
from schemas.viewings import Coded
from workers.ingest import ids, tables
from workers.ingest.columns import Cells, Columns, matches
from workers.ingest.sheets import Limits, Row
from workers.ingest.tables import Table

LIMITS = Limits(megabytes=500, rows=5_000_000)

_MOST_ATTRIBUTES = 50
_VIEWER = {"viewer": f"{ids.VIEWER_HEADINGS} id"}
_UNNAMED = re.compile(r"(unnamed\d+)?")  # as pandas heads its index
_WHOSE = "(viewer|user|customer|account|profile|member|subscriber|contact|billing|primary)?"
_IDENTIFYING = re.compile(
    "|".join(
        [
            f"{_WHOSE}(first|middle|last|full|given|family|fore|sur|nick|display|screen|real)?name",
            ".*(e?mail|address(line)?|street)\\d?",
            f"{_WHOSE}(home|work|cell|mobile|tele)?(phone|mobile|tel)(number|no)?\\d?",
            "ip|nombre(completo)?|apellidos?|correo(electronico)?|telefono|movil|direccion",
            *_VIEWER["viewer"].split(),
        ]
    )
)
_EMAIL = r"[^@\s]+@[^@\s]+\.\pL+"


@dataclass(frozen=True)
class AttributesFile:
    viewers: dict[str, dict[str, str]]  # each one's filled cells, by attribute
    names: list[str]
    identifying: list[str]  # the headings of the columns that were left out
    refused: int
    refusals: list[Refusal]


def read_attributes(data: bytes, name: str) -> AttributesFile:
    """A bad row is refused by its number, and the rest go on. Of two cells, the later counts."""
    found = tables.tables_in(data, name, LIMITS, _header_score)
    if not (found := [table for table in found if _header_score(table.header) > 0]):
        raise BadInputError(
            "The file needs a header that names the column 'viewer', and others such as 'country'."
        )
    places, identifying = {}, []
    for table in found:
        places[table], left_out = _places(table)
        identifying += left_out
    headings = {field: t.header[place] for t in found for field, place in places[t].items()}
    del headings["viewer"]
    if len(headings) > _MOST_ATTRIBUTES:
        raise BadInputError(
            f"The file has {len(headings)} attributes. Keep at most {_MOST_ATTRIBUTES}."
        )
    columns = Columns(places)
    identifying += [headings.pop(each) for each in list(headings) if _holds_emails(columns[each])]
    viewers = columns.texts(columns["viewer"], partial(ids.in_cell, "viewer"))
    attributes = {each: columns.texts(columns[each], _value) for each in headings}
    return AttributesFile(
        viewers=_by_viewer(viewers, attributes, np.flatnonzero(columns.is_kept)),
        names=list(headings),
        identifying=[storable(each) for each in dict.fromkeys(identifying)],
        refused=columns.refused,
        refusals=columns.refusals,
    )


def _header_score(row: Row) -> int:
    if row and row[0].isdecimal():  # data, even if one of its cells says "user"
        return -1
    return sum(map(bool, row)) > 1 and bool(tables.named_columns(row, _VIEWER))


def _places(table: Table) -> tuple[dict[str, int], list[str]]:
    """Where the viewer and each attribute are, and the headings that identify a person."""
    places, identifying = tables.named_columns(table.header, _VIEWER), []
    without_remarks = tables.headings(table.header)
    for place, heading in enumerate(table.header):
        name = tables.plain(heading)
        if place == places["viewer"] or _UNNAMED.fullmatch(name):
            continue
        if _IDENTIFYING.fullmatch(without_remarks[place]) or _IDENTIFYING.fullmatch(name):
            identifying.append(heading)
        elif places.setdefault(name, place) != place:
            twin = table.header[places[name]]
            raise BadInputError(f"The columns '{twin}' and '{heading}' have one name. Rename one.")
    return places, identifying


def _holds_emails(cells: Cells) -> bool:
    return bool(pc.sum(matches(cells, _EMAIL), min_count=0).as_py() > pc.count(cells).as_py() / 2)


def _value(cell: str) -> str:
    return storable(tables.undressed(cell))


def _by_viewer(
    viewers: Coded, attributes: dict[str, Coded], rows: NDArray[np.intp]
) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    of_rows = [found.setdefault(viewers.values[code], {}) for code in viewers.codes[rows].tolist()]
    for name, column in attributes.items():
        for known, code in zip(of_rows, column.codes[rows].tolist(), strict=True):
            if code >= 0:
                known[name] = column.values[code]
    return found
