import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, inspect, text
from sqlalchemy.exc import IntegrityError

from storage.database import transaction
from storage.migrations import migrate
from storage.tables import metadata


def test_the_migrations_build_the_declared_schema(servers):
    def is_declared(name, kind, _):
        return not (kind == "table" and name.startswith("vectors_"))

    migrate()  # a second time, which changes nothing
    with transaction() as db:
        options = {"include_name": is_declared, "compare_type": True}
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []
        for table in metadata.sorted_tables:
            built = {check["name"] for check in inspect(db).get_check_constraints(table.name)}
            assert built == {c.name for c in table.constraints if isinstance(c, CheckConstraint)}


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE stages SET state = 'running'",
        "UPDATE stages SET state = 'done'",
        "UPDATE stages SET state = 'finished'",
        "UPDATE trailers SET state = 'failed'",
        "UPDATE films SET split = 'test'",
        "INSERT INTO viewers (name, history) VALUES ('a', 'cut')",
        "INSERT INTO watched_films (external_id, viewers, fans) VALUES ('6', 1, 2)",
        "INSERT INTO marks SELECT id, id, true FROM films",
        "INSERT INTO installation (id) VALUES (false)",
    ],
)
def test_the_database_refuses_impossible_states(new_trailer, statement):
    new_trailer()
    with pytest.raises(IntegrityError), transaction() as db:
        db.execute(text(statement))
