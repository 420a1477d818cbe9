"""JSON Lines or a JSON array as a sheet, with the objects' keys for its header."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from schemas.errors import BadInputError
from workers.ingest import delimited
from workers.ingest.sheets import KEYS_ROW, Limits, Rows, Sheet

_MOST_KEYS = 1000
_GAP = re.compile(r"(?:[\s,]+|(?://|```).*)*+")
_OPENING = re.compile(r'\{\s*"|\[\s*["{\[\]]')
_ONE_A_LINE = re.compile(r"[^\[{]|\{ *\S")
# Numbers stay as they are written, since an id may have more digits than a float holds.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

_Records = Callable[[], Iterator[tuple[int, Any]]]


def is_json(text: str) -> bool:
    return bool(_OPENING.match(text, _past_gap(text, 0)))


def sheet(text: str, name: str, limits: Limits) -> Sheet:
    if is_lines := bool(_ONE_A_LINE.match(text, _past_gap(text, 0))):
        limits.check_rows(delimited.line_count(text))
    records = partial(_lines if is_lines else _items, text)
    keys: dict[str, Any] = {}
    for count, (_, record) in enumerate(records(), 1):
        limits.check_rows(count)
        if isinstance(record, dict):
            keys |= _flat(record)
        if len(keys) > _MOST_KEYS:
            raise BadInputError(f"The objects have more than {_MOST_KEYS:,} different keys.")
    return Sheet(name, partial(_rows, records, list(keys)), "line" if is_lines else "item")


def _past_gap(text: str, position: int) -> int:
    return gap.end() if (gap := _GAP.match(text, position)) else position


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in delimited.filled_lines(text):
        try:
            yield number, _DECODER.decode(line.removesuffix(","))
        except (ValueError, RecursionError) as error:
            cause = str(error).replace("line 1 column", "column")
            yield number, BadInputError(f"The line is not valid JSON. {cause}.")


def _items(text: str) -> Iterator[tuple[int, Any]]:
    """Those of an array, or objects in a row as jq prints them, without holding them all."""
    position, number = _past_gap(text, 0), 1
    closing = "]" if text.startswith("[", position) else ""
    position = _past_gap(text, position + len(closing))
    while text[position : position + 1] != closing:
        try:
            item, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"Item {number} is not valid JSON. {error}.") from None
        yield number, item
        position, number = _past_gap(text, position), number + 1
    if _past_gap(text, position + len(closing)) < len(text):
        raise BadInputError("More follows the JSON array. Save one array, or one object a line.")


def _rows(records: _Records, keys: list[str]) -> Rows:
    if keys:
        yield KEYS_ROW, keys
    for number, record in records():
        if isinstance(record, BadInputError):
            yield number, record
        elif isinstance(record, dict):
            yield number, [*map(_cell, map(_flat(record).get, keys))]
        elif keys:
            yield number, BadInputError("This is not an object, as the others are.")
        else:
            yield number, [*map(_cell, record if isinstance(record, list) else [record])]


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """{"film": {"id": 6}} has the column "film id"."""
    return record | {
        f"{key} {inner_key}": inner
        for key, value in record.items()
        if isinstance(value, dict)
        for inner_key, inner in value.items()
    }


def _cell(value: object) -> str:
    if isinstance(value, list):  # genres: names, or objects that have one
        names = (each.get("name") if isinstance(each, dict) else each for each in value)
        return "|".join(name for name in names if isinstance(name, str))
    return str(value).strip() if isinstance(value, str | bool) else ""
