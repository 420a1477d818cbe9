"""The object store, through plain S3 calls only, so that any S3 server can stand in for MinIO."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.deleteobjects import DeleteObject
from minio.error import S3Error, ServerError

from schemas.errors import OutageError, ServerRefusalError
from schemas.settings import settings

SOURCE = "source"
PACKS = "packs/"

_PART_BYTES = 16 * 2**20


@cache
def _client() -> Minio:
    config = settings()
    if config.s3_url is None:
        raise OutageError("MinIO")
    url = urlsplit(config.s3_url)
    return Minio(
        url.netloc,
        access_key=config.s3_access_key,
        secret_key=config.s3_secret_key.get_secret_value(),
        secure=url.scheme == "https",
        region=config.s3_region,
        # The default client waits five minutes for a server that has gone.
        http_client=urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=5, read=60),
            maxsize=8,
            retries=urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504)),
        ),
    )


os.register_at_fork(after_in_child=_client.cache_clear)


@contextmanager
def _connected() -> Iterator[tuple[Minio, str]]:
    try:
        yield _client(), settings().s3_bucket
    except (urllib3.exceptions.HTTPError, ServerError) as error:
        raise OutageError("MinIO") from error
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise
        raise ServerRefusalError("MinIO", error.message, "MATINEE_S3_*") from error


def create() -> None:
    with _connected() as (client, bucket):
        if not client.bucket_exists(bucket):
            client.make_bucket(bucket)


def put(key: str, data: bytes) -> None:
    with _connected() as (client, bucket):
        client.put_object(bucket, key, io.BytesIO(data), len(data), part_size=_PART_BYTES)


def get(key: str) -> bytes:
    with _connected() as (client, bucket):
        return client.get_object(bucket, key).read()


def upload(key: str, file: Path) -> None:
    with _connected() as (client, bucket):
        client.fput_object(bucket, key, str(file), part_size=_PART_BYTES)


def download(key: str, file: Path) -> None:
    with _connected() as (client, bucket), file.open("wb") as target:
        target.writelines(client.get_object(bucket, key).stream(2**20))


def keys(prefix: str) -> list[str]:
    with _connected() as (client, bucket):
        listed = client.list_objects(bucket, prefix, recursive=True)
        return [item.object_name for item in listed if item.object_name]


def delete(doomed: Iterable[str]) -> None:
    with _connected() as (client, bucket):
        for failure in client.remove_objects(bucket, map(DeleteObject, doomed)):
            raise OSError(f"Could not delete {failure.name}: {failure.message}")
