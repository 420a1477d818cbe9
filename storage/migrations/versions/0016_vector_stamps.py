"""An index that holds each vector's stamp."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("CREATE INDEX vectors_stamps ON vectors (version) INCLUDE (trailer_id, stamp)")
