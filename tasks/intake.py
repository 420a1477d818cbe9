"""Handing trailers in, for a person, a playlist or a watch."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path

from sqlalchemy import Connection

from schemas.errors import BadInputError
from schemas.pipeline import Folder
from schemas.records import Entry, Refusal
from storage import bucket, identities, intake, trailers
from storage.database import transaction
from storage.intake import Outcome
from storage.trailers import Terms
from tasks import dispatch
from tasks.pipeline import PIPELINE
from workers.ingest.folders import stamp
from workers.video.limits import check_size

# Work starts after each batch, and a file takes far longer to hand in than a link.
_BATCH_OF_FILES, _BATCH_OF_LINKS = 32, 5000
_FILES_AT_ONCE = 4


def add(items: Iterable[Entry | Refusal], terms: Terms) -> Iterator[Outcome]:
    """An outcome for each item, in order."""
    for kind, alike in groupby(items, key=lambda item: type(getattr(item, "location", None))):
        while batch := list(islice(alike, _BATCH_OF_LINKS if kind is str else _BATCH_OF_FILES)):
            yield from (item for item in batch if isinstance(item, Refusal))
            if entries := [item for item in batch if isinstance(item, Entry)]:
                yield from (_add_links if kind is str else _add_files)(entries, terms)
                dispatch.admit()


def enter_links(db: Connection, entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    identified = [(identities.of_link(str(entry.location)), entry) for entry in entries]
    return intake.enter(db, identified, terms, PIPELINE, {})


def _add_links(entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    with transaction() as db:
        return enter_links(db, entries, terms)


def _add_files(entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    files = [_File(entry) for entry in entries]
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        list(pool.map(_File.identify, files))
        distinct = {file.digest: file for file in files if not file.refusal}
        with transaction() as db:
            known = intake.taken(db, distinct, terms)
            unknown = [digest for digest in distinct if digest not in known]
            folders = dict(zip(unknown, trailers.reserve(db, len(unknown)), strict=True))
        list(pool.map(lambda digest: distinct[digest].upload(folders[digest]), unknown))
    refusals = [file.refusal or distinct[file.digest].refusal for file in files]
    whole = [(f.digest, f.entry) for f, refusal in zip(files, refusals, strict=True) if not refusal]
    with transaction() as db:
        outcomes = iter(intake.enter(db, whole, terms, PIPELINE, folders))
    return [refusal or next(outcomes) for refusal in refusals]


class _File:
    """It is read twice, and must be the same both times."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.digest = ""
        self.refusal: Refusal | None = None
        self._path = Path(entry.location)

    def identify(self) -> None:
        with self._reading():
            self._stamp = stamp(self._path)
            check_size(self._stamp.size)
            self.digest = identities.of_content(self._path)

    def upload(self, folder: Folder) -> None:
        with self._reading():
            bucket.upload(folder.key(bucket.SOURCE), self._path)
            if stamp(self._path) != self._stamp:
                raise BadInputError("The file is still being written. Add it when it is whole.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BadInputError as error:
            self.refusal = Refusal(source=str(self._path), reason=str(error))
        except OSError as error:
            reason = f"The file cannot be read: {error.strerror or error}."
            self.refusal = Refusal(source=str(self._path), reason=reason)
