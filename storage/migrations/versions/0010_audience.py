"""A vector for each trailer in the audience model."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("ALTER TABLE vectors ADD COLUMN audience halfvec")
