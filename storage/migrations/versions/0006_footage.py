"""Fingerprints, by which shared footage is found."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE fingerprints (
            trailer_id bigint PRIMARY KEY REFERENCES trailers ON DELETE CASCADE,
            revision smallint NOT NULL,
            duration double precision NOT NULL,
            gist bytea NOT NULL,
            counted bytea NOT NULL,
            vectors bytea NOT NULL
        );
        ALTER TABLE fingerprints ALTER vectors SET STORAGE EXTERNAL;  -- they do not compress

        CREATE TABLE landmarks (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            key integer,
            check_bits bigint NOT NULL,
            PRIMARY KEY (trailer_id, key)
        );
        CREATE INDEX landmarks_by_key ON landmarks (key) INCLUDE (trailer_id, check_bits);
    """)
