"""From what someone typed after `add` to the links and files that it means."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemas.errors import BadInputError
from schemas.links import without_secrets
from schemas.records import Entry, Refusal
from workers.ingest.folders import media_in
from workers.ingest.lists import LIMITS, read_list
from workers.ingest.locations import locate
from workers.ingest.tables import load

_TABLES = ".csv .tsv .tab .txt .jsonl .ndjson .json .xlsx .xlsm .xls .ods .numbers"


def expand(arguments: Iterable[str], column: str | None = None) -> Iterator[Entry | Refusal]:
    for argument in arguments:
        try:
            found = list(_expand(argument, column))
            if not found:
                raise BadInputError("There are no links, videos or images in it.")
            yield from found
        except BadInputError as error:
            yield Refusal(source=without_secrets(argument), reason=str(error))


def _expand(argument: str, column: str | None) -> Iterable[Entry | Refusal]:
    if argument == "-":
        return read_list(*load(argument, LIMITS), Path.cwd(), column)
    if os.path.isdir(argument):
        return expand(map(str, media_in(Path(argument).absolute())))
    location = locate(argument, Path.cwd())
    if isinstance(location, Path) and location.suffix.lower() in _TABLES.split():
        data, _ = load(str(location), LIMITS)
        return read_list(data, argument, location.parent, column)
    return [Entry(location=location)]
