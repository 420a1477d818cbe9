"""The videos and images in a folder, and whether they are still being written."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from workers.ingest.locations import is_media_name

SETTLE_SECONDS = 5  # for which a file must stay the same
# Half of such a file can look whole, so a pause in its copying must not be taken for the end.
_OPEN_ENDED, _OPEN_ENDED_SECONDS = (".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts"), 120


class Stamp(NamedTuple):
    """It changes whenever the file does."""

    size: int
    modified_ns: int
    changed_ns: int  # a copy may be given its original's time from the start, but not this one


def media_in(folder: Path) -> Iterator[Path]:
    """The videos and images in a folder and its subfolders, sorted, without hidden ones."""
    for file in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if is_media_name(file.name) and not is_hidden and not file.is_dir():
            yield file


def stamp(file: Path) -> Stamp:
    status = file.stat()
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def is_at_rest(file: Path, unchanged_for: float) -> bool:
    if file.suffix.lower() in _OPEN_ENDED and unchanged_for < _OPEN_ENDED_SECONDS:
        return False
    # A server's clock may be ahead.
    return abs(time.time() - file.stat().st_ctime) >= SETTLE_SECONDS


def open_for_writing(files: Iterable[Path]) -> set[Path]:
    """As far as this user can see, on this machine."""
    written = {
        opened.path
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if getattr(opened, "mode", "r") != "r"
    }
    return {file for file in files if os.path.realpath(file) in written}
