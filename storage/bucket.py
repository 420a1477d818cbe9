"""The object store, through plain S3 calls only, so that any S3 server can stand in for MinIO."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, cast
from urllib.parse import urlsplit

from schemas.errors import MatineeError, ServerAwayError, ServerRefusalError
from schemas.settings import settings

# Elsewhere imported on first use: it takes long, and most commands never need it.
if TYPE_CHECKING:
    from minio import Minio

SOURCE = "source"
PACKS = "packs/"

_PROBE = "probe"
_PART_BYTES, _PIECE_BYTES = 16 * 2**20, 2 * 2**20


class MissingObjectError(LookupError):
    pass


@cache
def _client() -> "Minio":
    import urllib3
    from minio import Minio

    config = settings()
    if config.s3_url is None:
        raise ServerAwayError("MinIO")
    url = urlsplit(config.s3_url)
    return Minio(
        url.netloc,
        access_key=config.s3_access_key,
        secret_key=config.s3_secret_key.get_secret_value(),
        secure=url.scheme == "https",
        region=config.s3_region,
        # The default client waits five minutes for a server that has gone.
        http_client=urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=5, read=30),
            maxsize=8,
            retries=urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504)),
        ),
    )


os.register_at_fork(after_in_child=_client.cache_clear)


@contextmanager
def _connected() -> Iterator[tuple["Minio", str]]:
    from minio.error import InvalidResponseError, S3Error, ServerError
    from urllib3.exceptions import HTTPError

    try:
        yield _client(), settings().s3_bucket
    except (HTTPError, InvalidResponseError, ServerError) as error:
        raise ServerAwayError("MinIO") from error
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise MissingObjectError(error.object_name) from error
        raise ServerRefusalError("MinIO", error.message, "MATINEE_S3_*") from error


def create() -> None:
    try:
        with _connected() as (client, bucket):
            if not client.bucket_exists(bucket):
                client.make_bucket(bucket)
    except ServerRefusalError:
        with _connected() as (client, bucket):
            if not client.bucket_exists(bucket):  # or another machine was quicker
                raise


def check_unused() -> None:
    """Each installation would take the other's objects for orphans, and delete them."""
    if any(next(sizes(prefix), None) for prefix in ("trailers/", "models/")):
        raise MatineeError(
            f"The bucket '{settings().s3_bucket}' holds trailers that this database does not know. "
            "Name the database that goes with it, or another bucket in MATINEE_S3_BUCKET."
        )


def check_writable() -> None:
    put(_PROBE, bytes(_PART_BYTES))  # a store that is nearly full still takes a few bytes
    delete([_PROBE])


def put(key: str, data: bytes) -> None:
    write(key, io.BytesIO(data), len(data))


def write(key: str, content: IO[bytes], size: int) -> None:
    with _connected() as (client, bucket):
        # In parallel, it leaks its threads when `content` breaks off.
        client.put_object(
            bucket,
            key,
            cast(BinaryIO, content),
            size,
            part_size=_PART_BYTES,
            num_parallel_uploads=1,
        )


@contextmanager
def reading(key: str, start: int = 0, length: int = 0) -> Iterator[IO[bytes]]:
    with _connected() as (client, bucket), client.get_object(bucket, key, start, length) as content:
        yield cast(IO[bytes], content)


def get(key: str) -> bytes:
    with reading(key) as content:
        return content.read()


def stretch(key: str, start: int, end: int) -> Iterator[bytes]:
    """Piece by piece, so that a reader who pauses or leaves holds no connection."""
    for offset in range(start, end, _PIECE_BYTES):
        with reading(key, offset, min(_PIECE_BYTES, end - offset)) as content:
            piece = content.read()
        yield piece


def upload(key: str, file: Path) -> None:
    with file.open("rb") as content:
        write(key, content, os.fstat(content.fileno()).st_size)


def download(key: str, file: Path) -> None:
    with reading(key) as content, file.open("wb") as target:
        shutil.copyfileobj(content, target, 2**20)


def sizes(prefix: str) -> Iterator[tuple[str, int]]:
    with _connected() as (client, bucket):
        for item in client.list_objects(bucket, prefix, recursive=True):
            yield item.object_name or "", item.size or 0


def keys(prefix: str) -> list[str]:
    return [key for key, _ in sizes(prefix)]


def delete(doomed: Iterable[str]) -> None:
    from minio.deleteobjects import DeleteObject

    with _connected() as (client, bucket):
        for failure in client.remove_objects(bucket, map(DeleteObject, doomed)):
            raise ServerRefusalError("MinIO", failure.message, "MATINEE_S3_*")
