"""Tags, availability and webhooks."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE films
            ADD tags text[], ADD tag_keys text[], ADD available_from date, ADD available_until date;
    """)
