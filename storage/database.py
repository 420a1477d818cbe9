"""Connections, transactions and locks."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import IO, Any

from pydantic_core import to_json
from sqlalchemy import (
    ARRAY,
    JSON,
    ColumnElement,
    Connection,
    Engine,
    LargeBinary,
    Table,
    any_,
    cast,
    column,
    create_engine,
    func,
    literal,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import Insert, insert
from sqlalchemy.exc import DBAPIError, OperationalError

from schemas.errors import ServerAwayError, ServerRefusalError
from schemas.settings import settings

MOST_ROWS = 10**9  # any number may be asked for, but SQL's has an end

_VECTOR_HEADER_BYTES = 4

# pgvector is missing, the server is read-only, no privilege, the disk is full
_REFUSALS = {"0A000", "25006", "42501", "53100"}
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
    DELETING = 7  # from the bucket; a backup holds it
    PEOPLE = 8
    INDEXING = 9


@cache
def engine() -> Engine:
    url = settings().database_url
    if url is None:
        raise ServerAwayError("Postgres")
    return create_engine(
        make_url(url.get_secret_value()).set(drivername="postgresql+psycopg2"),
        pool_pre_ping=True,
        hide_parameters=True,  # links may hold passwords
        connect_args={
            "connect_timeout": 5,
            # Left to itself, TCP takes from 15 minutes to two hours to give up a cut connection.
            "keepalives_idle": 10,
            "keepalives_interval": 5,
            "tcp_user_timeout": 20_000,
            # A frozen worker must not keep its row locks.
            "options": "-c idle_in_transaction_session_timeout=30s -c jit=off "
            "-c random_page_cost=1.1 "  # the default is for spinning disks, and prefers whole scans
            "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3",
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
            raise ServerAwayError("Postgres") from error
        raise


def outside_transaction() -> Connection:
    """A connection that no pool shares, so its settings and its locks end when it is closed."""
    db = engine().connect().execution_options(isolation_level="AUTOCOMMIT")
    db.detach()
    return db


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A transaction that reads everything as it was at one moment, versions' vectors too."""
    with transaction() as db:
        db.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"))
        db.execute(text("LOCK vectors IN ACCESS SHARE MODE"))  # before the moment is fixed
        yield db


def among(column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """`column IN values`, sent as one array, which stays quick however many there are."""
    return column == any_(literal(list(values), ARRAY(column.type)))


def halves(vector: ColumnElement[Any]) -> ColumnElement[bytes]:
    """A halfvec's numbers as big-endian float16, many times quicker to read than its text."""
    return func.substr(func.halfvec_send(vector), _VECTOR_HEADER_BYTES + 1, type_=LargeBinary)


def bulk(table: Table, rows: Sequence[Mapping[str, object]]) -> Insert:
    """An INSERT of rows sent as one document, several times as quick as a parameter a cell."""
    names = list(rows[0])
    given = (
        func.json_to_recordset(cast(literal(to_json(rows).decode()), JSON))
        .table_valued(*(column(name, table.c[name].type) for name in names))
        .render_derived(with_types=True)
    )
    return insert(table).from_select(names, select(given))


def copy(db: Connection, statement: str, file: IO[bytes]) -> None:
    """Run a COPY from or to `file`, which fails as any other statement does."""
    try:
        db.connection.cursor().copy_expert(statement, file)
    except db.dialect.loaded_dbapi.Error as error:
        raise DBAPIError(statement, None, error, connection_invalidated=not error.pgcode) from error


def lock(db: Connection, name: Lock, *, shared: bool = False) -> None:
    """Hold `name` until the transaction ends."""
    take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
    db.execute(select(take(name)))


def take_time(db: Connection) -> None:
    """Let this transaction stand idle, as one that waits for the bucket does."""
    db.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))


class Leadership:
    """A lock that one process at a time holds, for as long as it keeps asking."""

    def __init__(self, name: Lock) -> None:
        self._name = name
        self._db: Connection | None = None

    def is_held(self) -> bool:
        try:
            if self._db is None:
                self._db = outside_transaction()
                # A leader that is frozen or cut off makes way.
                self._db.execute(text("SET idle_session_timeout = '20s'"))
            return bool(self._db.scalar(select(func.pg_try_advisory_lock(self._name))))
        except DBAPIError:
            self.resign()
            return False

    def resign(self) -> None:
        if self._db is not None:
            self._db.invalidate()
            self._db = None
