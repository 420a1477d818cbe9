"""Telling whether a file is still being written."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import psutil

SETTLE_SECONDS = 5  # for which a file must stay the same
# Half of such a file can look whole, so a pause in its copying must not be taken for the end.
_OPEN_ENDED, _OPEN_ENDED_SECONDS = (".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts"), 120


class Stamp(NamedTuple):
    """It changes whenever the file does."""

    size: int
    modified_ns: int
    changed_ns: int  # a copy may be given its original's time from the start, but not this one


def stamp(file: Path) -> Stamp:
    status = file.stat()
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def is_at_rest(file: Path, unchanged_for: float) -> bool:
    if file.suffix.lower() in _OPEN_ENDED and unchanged_for < _OPEN_ENDED_SECONDS:
        return False
    return (
        abs(time.time() - file.stat().st_ctime) >= SETTLE_SECONDS
    )  # a server's clock may be ahead


def open_for_writing(files: Iterable[Path]) -> set[Path]:
    """As far as this user can see, on this machine."""
    written = {
        opened.path
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if getattr(opened, "mode", "r") != "r"
    }
    return {file for file in files if os.path.realpath(file) in written}
