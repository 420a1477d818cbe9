"""A whole installation as one file: a gzipped tar of a manifest, the tables and the objects."""

import gzip
import io
import re
import tarfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from schemas.errors import BadInputError, MatineeError
from storage import bucket, catalogue, credentials, dump, migrations, stages, trainings, transfers
from storage.database import snapshot, take_time, transaction
from storage.tables import metadata
from workers.drafts import draft_of

_MANIFEST, _TABLES, _OBJECTS = "manifest.json", "tables/", "objects/"
_RESTORING = "restoring"
_DETECTORS = "detectors/"
_FOLDER = re.compile(rf"(trailers/\d+|models)/\d+/|{_DETECTORS}")


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    revision: str  # of the schema
    trailers: int
    columns: dict[str, list[str]]
    counters: dict[str, int]


class Backup(BaseModel):
    file: Path
    made_at: datetime
    trailers: int
    objects: int
    missing: int = 0  # folders that the rows name and the bucket lacks
    tokens: list[str] = []  # the names of those that were restored


def back_up(file: Path) -> Backup:
    """Work goes on meanwhile. The file shows the moment at which this began."""
    if file.is_dir():
        file /= f"matinee-{datetime.now():%Y-%m-%d-%H%M%S}.tar.gz"
    with transaction() as db:
        migrations.check_current(db)
    with _using(file), draft_of(file) as draft, dump.nothing_deleted(), _packing(draft) as tar:
        with snapshot() as db:
            take_time(db)
            manifest = _add_manifest(tar, db)
            _add_tables(tar, db, draft.parent)
            folders = dump.folders_in_use(db)
        objects, missing = _add_objects(tar, folders)
        if folders and missing == len(folders):
            raise MatineeError("The bucket holds nothing of this installation. Check MATINEE_S3_*.")
    return Backup(file=file, **dict(manifest), objects=objects, missing=missing)


def verify(file: Path) -> None:
    """Read it to the end, so that nothing of a damaged backup is ever written."""
    with _using(file), _unpacked(file) as members:
        migrations.check_known(_manifest(members).revision)
        deque(members, maxlen=0)


def restore(file: Path) -> Backup:
    """The rows are committed last, so a restore that is interrupted can simply be repeated."""
    objects = 0
    with _using(file), _unpacked(file) as members, transaction() as db:
        manifest = _manifest(members)
        dump.start_loading(db, manifest.revision)
        _claim_bucket(manifest)
        with transfers.writing() as write:
            for name, content, size in members:
                if name.startswith(_TABLES):
                    table = name.removeprefix(_TABLES)
                    dump.read_table(db, table, manifest.columns[table], content)
                else:
                    write(name.removeprefix(_OBJECTS), content, size)
                    objects += 1
        dump.finish_loading(db, manifest.counters)
        credentials.end_logins(db)  # some may have been revoked since
        tokens = [each.name for each in credentials.listed(db)]
        stages.hand_back_all(db)
        trainings.hand_back_all(db)
    bucket.delete([_RESTORING])
    return Backup(file=file, **dict(manifest), objects=objects, tokens=tokens)


@contextmanager
def _packing(file: Path) -> Iterator[tarfile.TarFile]:
    file.touch(0o600)  # links may hold passwords
    # Video does not compress. gzip is here for its checksum.
    with gzip.open(file, "wb", 0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        yield tar


def _add_manifest(tar: tarfile.TarFile, db: Connection) -> Manifest:
    manifest = Manifest(
        made_at=datetime.now(UTC),
        revision=migrations.revisions()[0],
        trailers=sum(catalogue.counts(db).values()),
        columns={name: table.c.keys() for name, table in metadata.tables.items()},
        counters=dump.counters(db),
    )
    described = manifest.model_dump_json(indent=2).encode()
    _add(tar, _MANIFEST, io.BytesIO(described), len(described))
    return manifest


def _add_tables(tar: tarfile.TarFile, db: Connection, spool: Path) -> None:
    for name in dump.table_names():
        with TemporaryFile(dir=spool) as rows:  # a tar needs each size first
            dump.write_table(db, name, rows)
            size = rows.tell()
            rows.seek(0)
            _add(tar, _TABLES + name, rows, size)


def _add_objects(tar: tarfile.TarFile, folders: set[str]) -> tuple[int, int]:
    """None of the work that has been done since. Returns how many, and the folders not found."""
    count, unseen, in_use = 0, set(folders), {*folders, _DETECTORS}

    def add(key: str, content: IO[bytes], size: int) -> None:
        nonlocal count
        _add(tar, _OBJECTS + key, content, size)
        count += 1
        unseen.discard(_folder_of(key))

    # A pack that was doomed before the backup began may go at any moment.
    transfers.read_each((each for each in bucket.sizes("") if _folder_of(each[0]) in in_use), add)
    return count, len(unseen)


def _folder_of(key: str) -> str:
    return found[0] if (found := _FOLDER.match(key)) else ""


def _claim_bucket(manifest: Manifest) -> None:
    """Only this very restore, if it was interrupted, may have written there."""
    mark = manifest.made_at.isoformat().encode()
    if not (bucket.keys(_RESTORING) and bucket.get(_RESTORING) == mark):
        bucket.check_unused()
    bucket.put(_RESTORING, mark)


def _add(tar: tarfile.TarFile, name: str, content: IO[bytes], size: int) -> None:
    member = tarfile.TarInfo(name)
    member.size = size
    tar.addfile(member, content)
    tar.getmembers().clear()  # there may be millions


Members = Iterator[tuple[str, IO[bytes], int]]


@contextmanager
def _unpacked(file: Path) -> Iterator[Members]:
    def members(stream: gzip.GzipFile) -> Members:
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            while member := tar.next():
                if content := tar.extractfile(member):
                    yield member.name, content, member.size
                tar.members.clear()  # type: ignore[attr-defined]
        if stream.read().strip(b"\0"):  # reading to the end is what checks the sum
            raise tarfile.ReadError

    try:
        with gzip.open(file) as stream:
            yield members(stream)
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInputError(f"{file} is not a backup, or is damaged or incomplete.") from error


def _manifest(members: Members) -> Manifest:
    for name, content, _ in members:
        if name == _MANIFEST:
            with suppress(ValidationError):
                return Manifest.model_validate_json(content.read())
        break
    raise tarfile.ReadError


@contextmanager
def _using(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MatineeError(f"{file} cannot be used: {error.strerror or error}.") from error
