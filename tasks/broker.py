"""Redis, as far as it is used outside Celery: which workers are there, and is it there itself."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from schemas.errors import OutageError, ServerRefusalError
from schemas.pipeline import Queue
from schemas.settings import settings

log = logging.getLogger(__name__)

_ANNOUNCE_SECONDS = 3
_PRESENT_SECONDS = 12


def broker_url() -> str:
    url = settings().redis_url
    if url is None:
        raise OutageError("Redis")
    return url.get_secret_value()


@cache
def _client() -> redis.Redis:
    return redis.Redis.from_url(broker_url(), socket_timeout=5, retry=Retry(NoBackoff(), 1))


@contextmanager
def _connected() -> Iterator[redis.Redis]:
    try:
        yield _client()
    except redis.AuthenticationError as error:
        raise ServerRefusalError("Redis", error, "MATINEE_REDIS_URL") from error
    except (redis.ConnectionError, redis.TimeoutError) as error:
        raise OutageError("Redis") from error


def ping() -> None:
    with _connected() as client:
        client.ping()


def announce_worker(queues: Sequence[Queue]) -> None:
    """Say, for as long as this process lives, that it is ready to work on `queues`."""
    name = f"{socket.gethostname()}:{os.getpid()}"

    def announce() -> None:
        while True:
            try:
                with _connected() as client:
                    for queue in queues:
                        client.set(_key(queue, name), "", ex=_PRESENT_SECONDS)
            except OutageError:
                log.warning("Redis does not answer")
            time.sleep(_ANNOUNCE_SECONDS)

    threading.Thread(target=announce, daemon=True).start()


def worker_counts() -> dict[str, int]:
    """How many processes are ready to work on each queue."""
    with _connected() as client:
        return {queue: len(set(client.scan_iter(_key(queue, "*"), 1000))) for queue in Queue}


def _key(queue: Queue, worker: str) -> str:
    return f"matinee:worker:{queue}:{worker}"
