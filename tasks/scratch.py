"""Working folders on this machine. They hold whole sources, so none may be left behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from schemas.settings import settings


@contextmanager
def folder() -> Iterator[Path]:
    settings().scratch.mkdir(0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{os.getpid()}-", dir=settings().scratch) as made:
        yield Path(made)


def clear_abandoned() -> None:
    """Delete the folders of processes that were killed. Call it before this one makes any."""
    for left in settings().scratch.glob("[0-9]*-*"):
        owner = int(left.name.partition("-")[0])
        if owner == os.getpid() or not psutil.pid_exists(owner):
            shutil.rmtree(left, ignore_errors=True)
