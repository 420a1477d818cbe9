"""Connections, transactions and locks."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Engine,
    any_,
    create_engine,
    func,
    literal,
    make_url,
    select,
)
from sqlalchemy.exc import DBAPIError, OperationalError

from schemas.errors import OutageError, ServerRefusalError
from schemas.settings import settings

_REFUSALS = {"0A000", "42501", "53100"}  # pgvector is missing, no privilege, the disk is full
_NO_SCHEMA_YET = "42P01"
_REFUSED_LOGIN = re.compile("password|does not exist|pg_hba")  # these come without a code


class Lock(IntEnum):
    """Advisory locks. A transaction takes these before it locks any row."""

    SCHEMA = 1
    IDENTITIES = 2
    ADMISSION = 3
    BEAT = 4
    TRAININGS = 5
    VIEWINGS = 6


@cache
def engine() -> Engine:
    url = settings().database_url
    if url is None:
        raise OutageError("Postgres")
    return create_engine(
        make_url(url.get_secret_value()).set(drivername="postgresql+psycopg2"),
        pool_pre_ping=True,
        hide_parameters=True,  # links may hold passwords
        connect_args={
            "connect_timeout": 5,
            # A frozen worker must not keep its row locks.
            "options": "-c idle_in_transaction_session_timeout=30s -c jit=off",
        },
    )


def _forget_inherited_connections() -> None:
    if engine.cache_info().currsize:
        engine().dispose(close=False)


os.register_at_fork(after_in_child=_forget_inherited_connections)


@contextmanager
def transaction() -> Iterator[Connection]:
    try:
        with engine().begin() as db:
            yield db
    except DBAPIError as error:
        never_connected = isinstance(error, OperationalError) and error.statement is None
        code = getattr(error.orig, "pgcode", None)
        if code in _REFUSALS or (never_connected and _REFUSED_LOGIN.search(str(error.orig))):
            raise ServerRefusalError("Postgres", error.orig, "MATINEE_DATABASE_URL") from error
        if never_connected or error.connection_invalidated or code == _NO_SCHEMA_YET:
            raise OutageError("Postgres") from error
        raise


def among(column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """`column IN values`, sent as one array, which stays quick however many there are."""
    return column == any_(literal(list(values), ARRAY(column.type)))


def lock(db: Connection, name: Lock) -> None:
    """Hold `name` until the transaction ends."""
    db.execute(select(func.pg_advisory_xact_lock(name)))


class Leadership:
    """A lock that one process at a time holds, for as long as its connection lives."""

    def __init__(self, name: Lock) -> None:
        self._name = name
        self._db: Connection | None = None

    def is_held(self) -> bool:
        try:
            if self._db is None:
                self._db = engine().connect().execution_options(isolation_level="AUTOCOMMIT")
            return bool(self._db.scalar(select(func.pg_try_advisory_lock(self._name))))
        except DBAPIError:
            self._db = None
            return False
