"""Alembic migrations, which `matinee up` and `matinee worker` apply as they start."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from schemas.errors import MatineeError, NotSetUpError
from storage.database import Lock, lock, transaction


def migrate() -> None:
    with transaction() as db:
        upgrade(db)


def upgrade(db: Connection, target: str = "head") -> None:
    lock(db, Lock.SCHEMA)
    check_known(revision(db))
    config = _config()
    config.attributes["connection"] = db
    command.upgrade(config, target)


def revision(db: Connection) -> str | None:
    return MigrationContext.configure(db).get_current_revision()


def revisions() -> list[str]:
    """Newest first."""
    return [each.revision for each in ScriptDirectory.from_config(_config()).walk_revisions()]


def check_known(found: str | None) -> None:
    if found not in (None, *revisions()):
        raise MatineeError("This data was written by a newer Matinee. Upgrade this one.")


def check_current(db: Connection) -> None:
    check_known(found := revision(db))
    if found is None:
        raise NotSetUpError
    if found != revisions()[0]:
        raise MatineeError("The tables are an older Matinee's. Restart it, which upgrades them.")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
