"""Alembic migrations, which `matinee up` and `matinee worker` apply as they start."""

from pathlib import Path

from sqlalchemy import Connection, func, select, text

from schemas.errors import MatineeError, NotSetUpError
from storage.database import Lock, lock, transaction

_FOLDER = Path(__file__).parent


def migrate() -> None:
    with transaction() as db:
        upgrade(db)


def upgrade(db: Connection, target: str | None = None) -> None:
    """To `target`, or else to the newest."""
    lock(db, Lock.SCHEMA)
    check_known(found := revision(db))
    if found == (target := target or revisions()[0]):
        return
    # Only now, since every process passes here as it starts, and Alembic is slow to import.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, target)


def revision(db: Connection) -> str | None:
    is_set_up = db.scalar(select(func.to_regclass("alembic_version")))
    return db.scalar(text("SELECT version_num FROM alembic_version")) if is_set_up else None


def revisions() -> list[str]:
    """Newest first. A migration's file is named for its revision."""
    files = sorted(_FOLDER.glob("versions/[0-9]*.py"), reverse=True)
    return [file.name.partition("_")[0] for file in files]


def check_known(found: str | None) -> None:
    if found not in (None, *revisions()):
        raise MatineeError("This data was written by a newer Matinee. Upgrade this one.")


def check_current(db: Connection) -> None:
    check_known(found := revision(db))
    if found is None:
        raise NotSetUpError
    if found != revisions()[0]:
        raise MatineeError("The tables are an older Matinee's. Restart it, which upgrades them.")
