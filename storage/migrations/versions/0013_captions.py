"""The team's captions, and those that the captioner wrote."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE models ADD COLUMN captioner text;

        CREATE TABLE taught_pictures (
            id bigserial PRIMARY KEY,
            digest text UNIQUE,
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            time double precision,
            source text NOT NULL,
            jpeg bytea NOT NULL,
            captions text[] NOT NULL,
            slotted text[] NOT NULL,
            CONSTRAINT image_or_shot CHECK (
                (digest IS NULL) = (trailer_id IS NOT NULL)
                AND (time IS NULL) = (trailer_id IS NULL)
            )
        );
        CREATE INDEX ix_taught_pictures_trailer_id ON taught_pictures (trailer_id);

        CREATE TABLE written_captions (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            keyframe text,
            people integer,
            captioner text NOT NULL,
            words text[] NOT NULL,
            attention bytea NOT NULL,
            PRIMARY KEY (trailer_id, keyframe, people)
        );
    """)
