"""Redis, for the little that is done with it outside Celery."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from schemas.errors import ServerAwayError, ServerRefusalError
from schemas.settings import settings


def broker_url() -> str:
    url = settings().redis_url
    if url is None:
        raise ServerAwayError("Redis")
    return url.get_secret_value()


@cache
def _client() -> redis.Redis:
    patience = {"socket_timeout": 5, "socket_connect_timeout": 5, "retry": Retry(NoBackoff(), 1)}
    return redis.Redis.from_url(broker_url(), decode_responses=True, **patience)


@contextmanager
def connected() -> Iterator[redis.Redis]:
    try:
        yield _client()
    except (redis.AuthenticationError, redis.ResponseError) as error:
        raise ServerRefusalError("Redis", error, "MATINEE_REDIS_URL") from error
    except (redis.ConnectionError, redis.TimeoutError) as error:
        raise ServerAwayError("Redis") from error


def ping() -> None:
    with connected() as client:
        client.ping()
