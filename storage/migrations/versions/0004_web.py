"""Credentials, and what the library shows of each trailer."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE credentials (
            digest text PRIMARY KEY,
            kind text NOT NULL CONSTRAINT known_kind CHECK (kind IN ('token', 'link', 'session')),
            name text NOT NULL,
            can_write boolean NOT NULL,
            created_at timestamptz NOT NULL DEFAULT now(),
            expires_at timestamptz
        );
        CREATE INDEX ix_credentials_name ON credentials (name);

        CREATE TABLE cards (
            trailer_id bigint PRIMARY KEY REFERENCES trailers ON DELETE CASCADE,
            poster integer NOT NULL,
            duration real NOT NULL,
            shot_length real,
            guesses text[] NOT NULL,
            objects text[] NOT NULL,
            actions text[] NOT NULL,
            palette text[] NOT NULL
        );
    """)
