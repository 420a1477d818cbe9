"""Viewings, marks, splits, trainings and trained models."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE films ADD split text
            CONSTRAINT known_split CHECK (split IN ('training', 'validation', 'gate'));

        CREATE TABLE viewings (
            film text NOT NULL,
            viewer text NOT NULL,
            watched_at timestamptz,
            rating real CONSTRAINT rating_is_share CHECK (rating BETWEEN 0 AND 1),
            fraction real CONSTRAINT fraction_is_share CHECK (fraction BETWEEN 0 AND 1),
            CONSTRAINT one_viewing UNIQUE NULLS NOT DISTINCT (film, viewer, watched_at)
        );

        CREATE TABLE marks (
            film_id bigint REFERENCES films ON DELETE CASCADE,
            other_id bigint REFERENCES films ON DELETE CASCADE,
            is_good boolean NOT NULL,
            PRIMARY KEY (film_id, other_id),
            CONSTRAINT pair_is_ordered CHECK (film_id < other_id)
        );
        CREATE INDEX ix_marks_other_id ON marks (other_id);

        CREATE TABLE trainings (
            id serial PRIMARY KEY,
            must_compare boolean NOT NULL,
            seed bigint NOT NULL,
            edition_id integer NOT NULL REFERENCES editions,
            state text NOT NULL DEFAULT 'queued'
                CONSTRAINT known_state CHECK (state IN ('queued', 'running', 'done', 'failed')),
            token bigint,
            lease_until timestamptz,
            step text,
            progress real NOT NULL DEFAULT 0,
            labels bigint[],
            version integer,
            promoted boolean NOT NULL DEFAULT false,
            reason text,
            requested_at timestamptz NOT NULL DEFAULT now(),
            CONSTRAINT only_running_is_leased CHECK (
                (state = 'running') = (token IS NOT NULL)
                AND (token IS NULL) = (lease_until IS NULL)
            )
        );
        CREATE UNIQUE INDEX one_training_runs ON trainings (state) WHERE state = 'running';

        ALTER TABLE models ADD folder text, ADD score_map real[], ADD genres jsonb;
        ALTER TABLE vectors ADD genre_scores real[], ADD stamp bigint NOT NULL DEFAULT 0;
        ALTER TABLE vectors ALTER stamp DROP DEFAULT;
        ALTER TABLE installation
            ADD previous_version integer REFERENCES models,
            ADD is_pinned boolean NOT NULL DEFAULT false;
        ALTER TABLE analyses ADD extras bytea;
    """)
