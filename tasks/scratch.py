"""Working folders on this machine. They hold whole sources, so none may be left behind.

Each is locked while in use. The system lifts the lock when a process dies, however it dies.
"""

import errno
import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from schemas.errors import OutageError, PassingError
from schemas.settings import settings

_ROOM = 10**9  # bytes; enough for nearly any trailer
_LOCKED_WITHIN = 10  # seconds


class ScratchFullError(OutageError):
    pass


@contextmanager
def folder() -> Iterator[Path]:
    try:
        with ExitStack() as held:
            made = Path(held.enter_context(TemporaryDirectory(dir=_root())))
            held.enter_context(_locked(made))
            yield made
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        check_room()
        raise PassingError(
            f"The file does not fit on the worker's disk. Make room in {_root()}, then retry."
        ) from error


def check_room() -> None:
    disk = shutil.disk_usage(_root())
    if disk.free < min(_ROOM, disk.total / 2):
        raise ScratchFullError(f"The disk that holds {_root()} is full. Make room on it.")


def clear_abandoned() -> None:
    for each in _root().glob("tmp*"):
        with suppress(OSError):
            # A new, empty one may be about to be locked.
            if any(each.iterdir()) or time.time() - each.stat().st_mtime > _LOCKED_WITHIN:
                with _locked(each):
                    shutil.rmtree(each)


def _root() -> Path:
    settings().scratch.mkdir(0o700, parents=True, exist_ok=True)
    return settings().scratch


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
