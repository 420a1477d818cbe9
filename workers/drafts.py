"""Writing a file so that nobody ever sees half of it, even after a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def draft_of(file: Path) -> Iterator[Path]:
    """Somewhere to write that becomes `file` only once it is whole."""
    with TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch) / file.name
        yield draft
        settle(draft, file)


def settle(draft: Path, place: Path) -> None:
    """Move a finished file or folder into its place, once it is safely on the disk."""
    for written in (*draft.rglob("*"), draft):
        _flush(written)
    draft.replace(place)
    _flush(place.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
