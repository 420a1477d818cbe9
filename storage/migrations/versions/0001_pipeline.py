"""Films, trailers, their stages, analyses and vectors."""

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("""
        CREATE EXTENSION IF NOT EXISTS vector;
        CREATE SEQUENCE trailer_ids;
        CREATE SEQUENCE tokens;

        CREATE TABLE films (
            id bigserial PRIMARY KEY,
            external_id text UNIQUE,
            year smallint,
            genres text[],
            synopsis text
        );

        CREATE TABLE trailers (
            id bigint PRIMARY KEY,
            film_id bigint NOT NULL REFERENCES films,
            source text NOT NULL,
            link text,
            allow_hosts text[] NOT NULL DEFAULT '{}',
            forced boolean NOT NULL DEFAULT false,
            title text,
            kind text CONSTRAINT known_kind CHECK (kind IN ('video', 'still')),
            state text NOT NULL DEFAULT 'queued'
                CONSTRAINT known_state CHECK (state IN ('queued', 'running', 'done', 'failed')),
            error text,
            added_at timestamptz NOT NULL DEFAULT now(),
            CONSTRAINT failure_has_reason CHECK ((state = 'failed') = (error IS NOT NULL))
        );
        CREATE INDEX ix_trailers_film_id ON trailers (film_id);
        CREATE INDEX ix_trailers_state ON trailers (state);

        CREATE TABLE identities (
            digest text PRIMARY KEY,
            trailer_id bigint REFERENCES trailers ON DELETE SET NULL
        );
        CREATE INDEX ix_identities_trailer_id ON identities (trailer_id);

        CREATE TABLE stages (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            name text,
            step smallint NOT NULL,
            queue text NOT NULL,
            priority smallint NOT NULL,
            state text NOT NULL CONSTRAINT known_state
                CHECK (state IN ('blocked', 'ready', 'sent', 'running', 'done', 'failed')),
            attempts smallint NOT NULL DEFAULT 0,
            next_attempt_at timestamptz NOT NULL DEFAULT now(),
            sent_at timestamptz,
            resends smallint NOT NULL DEFAULT 0,
            token bigint,
            lease_until timestamptz,
            started_at timestamptz,
            finished_at timestamptz,
            error text,
            output_token bigint,
            version text,
            PRIMARY KEY (trailer_id, name),
            CONSTRAINT only_running_is_leased CHECK (
                (state = 'running') = (token IS NOT NULL)
                AND (token IS NULL) = (lease_until IS NULL)
            ),
            CONSTRAINT sent_has_time CHECK (state <> 'sent' OR sent_at IS NOT NULL),
            CONSTRAINT done_has_output CHECK (state <> 'done' OR output_token IS NOT NULL)
        );
        CREATE INDEX stages_backlog ON stages (priority, trailer_id) WHERE state = 'ready';
        CREATE INDEX stages_in_flight ON stages (trailer_id) WHERE state IN ('sent', 'running');
        CREATE INDEX stages_claimed ON stages (name, sent_at) WHERE started_at >= sent_at;

        CREATE TABLE cleanups (
            trailer_id bigint PRIMARY KEY,
            due_at timestamptz NOT NULL
        );
        CREATE INDEX ix_cleanups_due_at ON cleanups (due_at);

        CREATE TABLE editions (
            id serial PRIMARY KEY,
            versions jsonb NOT NULL UNIQUE
        );

        CREATE TABLE analyses (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            edition_id integer REFERENCES editions,
            tokens jsonb NOT NULL,
            predicted_genres jsonb NOT NULL,
            report jsonb NOT NULL,
            blocks bytea NOT NULL,
            published_at timestamptz NOT NULL DEFAULT now(),
            PRIMARY KEY (trailer_id, edition_id)
        );

        CREATE TABLE models (
            version integer PRIMARY KEY,
            edition_id integer NOT NULL REFERENCES editions,
            created_at timestamptz NOT NULL DEFAULT now()
        );

        CREATE TABLE vectors (
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            version integer REFERENCES models,
            query halfvec NOT NULL,
            item halfvec NOT NULL,
            PRIMARY KEY (trailer_id, version)
        ) PARTITION BY LIST (version);
        -- A search reads every item. Kept in the row, they scan several times faster.
        ALTER TABLE vectors ALTER item SET STORAGE MAIN;

        CREATE TABLE installation (
            id boolean PRIMARY KEY DEFAULT true CONSTRAINT only_one CHECK (id),
            detector jsonb,
            served_version integer REFERENCES models,
            wanted_version integer REFERENCES models
        );
        INSERT INTO installation DEFAULT VALUES;
    """)
