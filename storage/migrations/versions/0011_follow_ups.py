"""Work that follows publishing."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE follow_ups (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            name text,
            is_prompt boolean NOT NULL,
            state text NOT NULL DEFAULT 'queued',
            attempts smallint NOT NULL DEFAULT 0,
            sends integer NOT NULL DEFAULT 0,
            send_at timestamptz NOT NULL DEFAULT now(),
            token bigint,
            lease_until timestamptz,
            error text,
            PRIMARY KEY (trailer_id, name),
            CONSTRAINT known_state CHECK (state IN ('queued', 'running', 'done', 'failed')),
            CONSTRAINT only_running_is_leased CHECK (
                (state = 'running') = (token IS NOT NULL)
                AND (token IS NULL) = (lease_until IS NULL)
            )
        );
        CREATE INDEX follow_ups_open ON follow_ups (name, state, is_prompt, trailer_id)
            WHERE state <> 'done';
    """)
