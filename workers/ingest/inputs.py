"""From what someone typed after `add` to the links and files that it means."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemas.errors import BadInputError
from schemas.links import without_secrets
from schemas.records import Entry, Refusal
from workers.ingest.lists import MAX_MEGABYTES, read_list
from workers.ingest.locations import locate

_LISTS = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
_VIDEOS = ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .ts .mts .m2ts .wmv .flv .ogv .mxf .3gp .vob"
_IMAGES = ".jpg .jpeg .png .webp .avif .gif .bmp .tif .tiff"
_MEDIA = {*_VIDEOS.split(), *_IMAGES.split()}
_READ_AT_MOST = MAX_MEGABYTES * 10**6 + 1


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
        return read_list(sys.stdin.buffer.read(_READ_AT_MOST), "standard input", Path.cwd(), column)
    if os.path.isdir(argument):
        return _folder(Path(argument).absolute())
    location = locate(argument, Path.cwd())
    if isinstance(location, Path):
        if location.suffix.lower() in _WORKBOOKS:
            raise BadInputError("Save this workbook as CSV, and add that.")
        if location.suffix.lower() in _LISTS:
            with location.open("rb") as file:
                return read_list(file.read(_READ_AT_MOST), argument, location.parent, column)
    return [Entry(location=location)]


def _folder(folder: Path) -> Iterator[Entry | Refusal]:
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in _MEDIA and not is_hidden and not file.is_dir():
            yield from expand([str(file)])
