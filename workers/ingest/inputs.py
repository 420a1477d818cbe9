"""From what someone typed after `add` to the links and files that it means."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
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


def expand(arguments: Iterable[str], column: str | None = None) -> Iterator[Entry | Refusal]:
    for argument in arguments:
        try:
            found = list(_expand(argument, column))
            if not found:
                raise BadInputError("There are no links, videos or images in it.")
            yield from found
        except BadInputError as error:
            yield Refusal(source=without_secrets(argument), reason=str(error))


def media_in(folder: Path) -> Iterator[Path]:
    """The videos and images in a folder and its subfolders, sorted, without hidden ones."""
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in _MEDIA and not is_hidden and not file.is_dir():
            yield file


def read_table(argument: str, max_megabytes: int) -> tuple[bytes, str]:
    """The bytes of a file or of standard input, and what to call it."""
    if Path(argument).suffix.lower() in _WORKBOOKS:
        raise BadInputError("Save this workbook as CSV, and use that.")
    try:
        with nullcontext(sys.stdin.buffer) if argument == "-" else open(argument, "rb") as file:
            data = file.read(max_megabytes * 10**6 + 1)
    except OSError as error:
        raise BadInputError(f"{argument} cannot be read: {error.strerror}.") from error
    if len(data) > max_megabytes * 10**6:
        raise BadInputError(f"The file is larger than {max_megabytes} MB. Split it up.")
    return data, "standard input" if argument == "-" else argument


def _expand(argument: str, column: str | None) -> Iterable[Entry | Refusal]:
    if argument == "-":
        return read_list(*read_table(argument, MAX_MEGABYTES), Path.cwd(), column)
    if os.path.isdir(argument):
        return expand(map(str, media_in(Path(argument).absolute())))
    location = locate(argument, Path.cwd())
    if isinstance(location, Path) and location.suffix.lower() in _LISTS | _WORKBOOKS:
        data, _ = read_table(str(location), MAX_MEGABYTES)
        return read_list(data, argument, location.parent, column)
    return [Entry(location=location)]
