"""Alembic migrations, which `matinee up` and `matinee worker` apply as they start."""

from pathlib import Path

from alembic import command
from alembic.config import Config

from storage.database import Lock, lock, transaction


def migrate() -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with transaction() as db:
        lock(db, Lock.SCHEMA)
        config.attributes["connection"] = db
        command.upgrade(config, "head")
