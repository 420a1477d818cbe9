"""Playable copies, maps and surveys."""

from alembic import op

revision = "0008"
down_revision = "0007"

_ERRAND = """
    state text NOT NULL DEFAULT 'queued',
    attempts smallint NOT NULL DEFAULT 0,
    sends integer NOT NULL DEFAULT 0,
    send_at timestamptz NOT NULL DEFAULT now(),
    token bigint,
    lease_until timestamptz,
    error text,
    CONSTRAINT known_state CHECK (state IN ('queued', 'running', 'done', 'failed')),
    CONSTRAINT only_running_is_leased CHECK (
        (state = 'running') = (token IS NOT NULL) AND (token IS NULL) = (lease_until IS NULL)
    )
"""


def upgrade() -> None:
    op.execute(f"""
        CREATE TABLE playbacks (
            trailer_id bigint PRIMARY KEY REFERENCES trailers ON DELETE CASCADE,
            source_token bigint NOT NULL,
            key text,
            media_type text,
            size bigint,
            {_ERRAND}
        );

        CREATE TABLE maps (
            projection text PRIMARY KEY,
            version integer,
            stamp text,
            rests_until timestamptz NOT NULL DEFAULT now(),
            {_ERRAND}
        );

        CREATE TABLE map_points (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            projection text REFERENCES maps,
            x real NOT NULL,
            y real NOT NULL,
            clusters smallint[] NOT NULL,
            predicted_genre text,
            PRIMARY KEY (trailer_id, projection)
        );

        CREATE TABLE survey_questions (
            id bigserial PRIMARY KEY,
            first integer NOT NULL,
            second integer NOT NULL,
            judge text NOT NULL,
            trailer_id bigint REFERENCES trailers ON DELETE SET NULL,
            left_version integer NOT NULL,
            choice text,
            CONSTRAINT sides_are_pair CHECK (first < second AND left_version IN (first, second)),
            CONSTRAINT known_choice CHECK (choice IN ('left', 'right', 'tie')),
            CONSTRAINT asked_once UNIQUE (first, second, judge, trailer_id)
        );
        CREATE INDEX ix_survey_questions_trailer_id ON survey_questions (trailer_id);
    """)
