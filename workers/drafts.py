"""Writing a file so that nobody ever sees half of it."""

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
        draft.replace(file)
