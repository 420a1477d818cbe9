"""Indexes by which pages find the stages that ended last."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("""
        CREATE INDEX stages_finished ON stages (finished_at) WHERE finished_at IS NOT NULL;
        CREATE INDEX stages_last ON stages (started_at)
            WHERE state = 'failed' OR step = 3 AND state = 'done';
    """)
