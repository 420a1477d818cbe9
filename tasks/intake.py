"""Handing trailers in, for a person, a playlist or a watch."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BufferedReader, RawIOBase
from pathlib import Path, PureWindowsPath
from socket import gethostname
from typing import IO, cast

from sqlalchemy import Connection

from schemas.errors import BadInputError, PassingError
from schemas.pipeline import Folder
from schemas.records import Entry, Refusal
from storage import bucket, identities, intake, trailers
from storage.database import transaction
from storage.intake import Identified, Outcome
from storage.trailers import Terms
from tasks import dispatch
from tasks.pipeline import PIPELINE
from workers.ingest.folders import media_in, stamp
from workers.video.limits import check_size

# Work starts after each batch, and a file takes far longer to hand in than a link.
_BATCH, _FILES_A_BATCH = 5000, 32
_FILES_AT_ONCE = 4


class _File:
    """It is read twice, and must be the same both times."""

    def __init__(self, path: Path) -> None:
        self.digest = ""
        self.refusal: Refusal | None = None
        self._path = path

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


class _Hashing:
    def __init__(self, content: RawIOBase) -> None:
        self.sha256 = hashlib.sha256()
        self._content = BufferedReader(content)

    def read(self, count: int) -> bytes:
        self.sha256.update(piece := self._content.read(count))
        return piece


def add_stream(name: str, content: RawIOBase, size: int, terms: Terms) -> Outcome:
    """A file that can be read only once. It goes to the bucket before it is known to be new."""
    check_size(size)
    with transaction() as db:
        [folder] = trailers.reserve(db, 1)
    bucket.write(folder.key(bucket.SOURCE), cast(IO[bytes], read := _Hashing(content)), size)
    digest = identities.of_sha256(read.sha256.hexdigest())
    entry = Entry(location=Path(PureWindowsPath(name).name or "upload"))  # only ever shown
    with transaction() as db:
        [outcome] = intake.enter(db, [(digest, entry)], terms, PIPELINE, {digest: folder})
    dispatch.admit()
    return outcome


def add(items: Iterable[Entry | Refusal], terms: Terms) -> Iterator[Outcome]:
    """An outcome for each item, in order."""
    for batch in _batches(items):
        outcomes = iter(_add([item for item in batch if isinstance(item, Entry)], terms))
        dispatch.admit()
        yield from (next(outcomes) if isinstance(item, Entry) else item for item in batch)


def enter_links(db: Connection, entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    return intake.enter(db, [_identified(entry, {}) for entry in entries], terms, PIPELINE, {})


def files_in(folder: Path) -> dict[str, Path]:
    """Its videos and images, each by a digest that changes when the file is written to."""
    if not os.access(folder, os.R_OK | os.X_OK):
        raise PassingError(f"{folder} cannot be read on {gethostname()}. Check that it is mounted.")
    found = {}
    for file in media_in(folder):
        with suppress(FileNotFoundError):
            size, modified, _ = stamp(file)
            found[identities.of_name(f"{file}\0{size}\0{modified}")] = file
    return found


def _batches(items: Iterable[Entry | Refusal]) -> Iterator[list[Entry | Refusal]]:
    batch, files = [], 0
    for item in items:
        batch.append(item)
        files += isinstance(item, Entry) and isinstance(item.location, Path)
        if len(batch) == _BATCH or files == _FILES_A_BATCH:
            yield batch
            batch, files = [], 0
    if batch:
        yield batch


def _add(entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    files: dict[str | Path, _File]
    files = {e.location: _File(e.location) for e in entries if isinstance(e.location, Path)}
    uploads = _upload_unknown(files.values(), terms) if files else {}
    refusals = {path: file.refusal for path, file in files.items() if file.refusal}
    sound = [_identified(entry, files) for entry in entries if entry.location not in refusals]
    with transaction() as db:
        outcomes = iter(intake.enter(db, sound, terms, PIPELINE, uploads))
    return [refusals.get(entry.location) or next(outcomes) for entry in entries]


def _identified(entry: Entry, files: Mapping[str | Path, _File]) -> Identified:
    place = entry.location
    return files[place].digest if isinstance(place, Path) else identities.of_link(place), entry


def _upload_unknown(files: Collection[_File], terms: Terms) -> dict[str, Folder]:
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        list(pool.map(_File.identify, files))
        distinct = {file.digest: file for file in files if not file.refusal}
        with transaction() as db:
            known = intake.taken(db, distinct, terms)
            unknown = [digest for digest in distinct if digest not in known]
            folders = dict(zip(unknown, trailers.reserve(db, len(unknown)), strict=True))
        list(pool.map(lambda digest: distinct[digest].upload(folders[digest]), unknown))
    for file in files:
        file.refusal = file.refusal or distinct[file.digest].refusal
    return folders
