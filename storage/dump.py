"""All of the database as plain rows, and back. It needs no pg_dump, and loads no one's SQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from sqlalchemy import BigInteger, Connection, cast, func, select, text, true, union

from schemas.errors import BadInputError
from schemas.pipeline import Folder, Step
from storage import migrations, models, tables
from storage.database import Lock, copy, lock, take_time, transaction

_MADE_BY_PEOPLE = (
    tables.trailers,
    tables.identities,
    tables.viewers,
    tables.forgotten_viewers,
    tables.watches,
    tables.people.people,
    tables.captions.taught_pictures,
    tables.feeding.webhooks,
)


@contextmanager
def nothing_deleted() -> Iterator[None]:
    """While this lasts, the bucket keeps all that the rows name at any moment of it."""
    with transaction() as db:
        take_time(db)
        lock(db, Lock.DELETING)
        yield
        db.execute(select(1))  # the lock was held to the end


def table_names() -> list[str]:
    """Each after those that it refers to."""
    return [table.name for table in tables.metadata.sorted_tables]


def write_table(db: Connection, name: str, target: IO[bytes]) -> None:
    columns = tables.metadata.tables[name].c.keys()
    copy(db, f"COPY (SELECT {_names(db, columns)} FROM {name}) TO STDOUT", target)


def counters(db: Connection) -> dict[str, int]:
    query = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
    return {name: last for name, last in db.execute(text(query)) if last is not None}


def folders_in_use(db: Connection) -> set[str]:
    """Those in the bucket that hold committed results."""
    stages, analyses = tables.stages, tables.analyses
    published = func.jsonb_each_text(analyses.c.tokens).table_valued("value")
    query = union(
        select(stages.c.trailer_id, stages.c.output_token).where(stages.c.step < Step.PUBLISH),
        select(analyses.c.trailer_id, cast(published.c.value, BigInteger)).join(published, true()),
    )
    trained = {model.folder for model in models.every(db) if model.folder}
    return trained | {Folder(*row).key("") for row in db.execute(query) if row[1] is not None}


def start_loading(db: Connection, revision: str) -> None:
    """Give an installation that holds nothing the bare tables of `revision`."""
    take_time(db)
    migrations.check_known(revision)
    migrations.upgrade(db)
    db.execute(text(f"LOCK {', '.join(table_names())}"))
    for table in _MADE_BY_PEOPLE:
        if db.scalar(select(select(table).exists())):
            raise BadInputError(
                "This installation is not empty, and a backup is never laid over anything. "
                "Set MATINEE_HOME to a new folder, or name empty servers."
            )
    db.execute(text(f"DROP TABLE alembic_version, {', '.join(table_names())}"))
    db.execute(text(f"DROP SEQUENCE {tables.trailer_ids.name}, {tables.tokens.name}"))
    migrations.upgrade(db, revision)
    db.execute(text("DELETE FROM installation"))


def read_table(db: Connection, name: str, columns: Sequence[str], source: IO[bytes]) -> None:
    if name == tables.vectors.name:
        for version in db.scalars(select(tables.models.c.version)).all():
            models.add_partition(db, version)
    copy(db, f"COPY {_names(db, [name])} ({_names(db, columns)}) FROM STDIN", source)


def finish_loading(db: Connection, last_values: dict[str, int]) -> None:
    for name, last in last_values.items():
        db.execute(select(func.setval(name, last)))
    migrations.upgrade(db)
    db.execute(text(f"ANALYZE {', '.join(table_names())}"))


def _names(db: Connection, names: Sequence[str]) -> str:
    return ", ".join(map(db.dialect.identifier_preparer.quote_identifier, names))
