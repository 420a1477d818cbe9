"""A vector for each shot."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE moments (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            shot integer,
            starts_at double precision NOT NULL,
            ends_at double precision NOT NULL,
            take integer NOT NULL,
            is_card boolean NOT NULL,
            version text NOT NULL,
            vector halfvec NOT NULL,
            PRIMARY KEY (trailer_id, shot)
        );
    """)
