"""People, and the faces that are theirs."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE people (
            id serial PRIMARY KEY,
            name text NOT NULL,
            key text NOT NULL UNIQUE,
            description text,
            aliases text[] NOT NULL DEFAULT '{}'
        );
        CREATE TABLE face_model (
            id boolean PRIMARY KEY DEFAULT true CONSTRAINT one_row CHECK (id),
            name text NOT NULL,
            folder text
        );
        CREATE TABLE headshots (
            id serial PRIMARY KEY,
            person_id integer NOT NULL REFERENCES people ON DELETE CASCADE,
            jpeg bytea NOT NULL,
            vector bytea
        );
        CREATE INDEX ix_headshots_person_id ON headshots (person_id);
        CREATE TABLE faces (
            id bigserial PRIMARY KEY,
            trailer_id bigint NOT NULL REFERENCES trailers ON DELETE CASCADE,
            shot integer NOT NULL,
            starts_at double precision NOT NULL,
            ends_at double precision NOT NULL,
            time double precision NOT NULL,
            box double precision[] NOT NULL,
            is_small boolean NOT NULL,
            vector bytea,
            person_id integer REFERENCES people,
            score double precision,
            is_confirmed boolean NOT NULL DEFAULT false,
            CONSTRAINT match_has_score CHECK ((person_id IS NULL) = (score IS NULL)),
            CONSTRAINT confirmed_has_name CHECK (person_id IS NOT NULL OR NOT is_confirmed)
        );
        CREATE INDEX ix_faces_trailer_id ON faces (trailer_id);
        CREATE INDEX ix_faces_person_id ON faces (person_id);
        CREATE TABLE rejections (
            face_id bigint REFERENCES faces ON DELETE CASCADE,
            person_id integer REFERENCES people ON DELETE CASCADE,
            PRIMARY KEY (face_id, person_id)
        );
    """)
