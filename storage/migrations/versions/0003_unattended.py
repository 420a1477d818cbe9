"""Watched sources, playlists, hosts' turns, and what tells an outage from a crash."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE trailers
            ADD wanted jsonb,
            ADD retry_at timestamptz,
            ADD revivals smallint NOT NULL DEFAULT 0,
            ADD CONSTRAINT only_failed_is_revived CHECK (retry_at IS NULL OR state = 'failed');
        CREATE INDEX trailers_to_revive ON trailers (retry_at) WHERE retry_at IS NOT NULL;

        ALTER TABLE stages ADD host text, ADD task text, ADD lapses smallint NOT NULL DEFAULT 0;
        CREATE INDEX stages_waiting ON stages (queue, next_attempt_at)
            WHERE state IN ('ready', 'sent');

        ALTER TABLE cleanups DROP CONSTRAINT cleanups_pkey, ADD PRIMARY KEY (trailer_id, due_at);

        CREATE TABLE successors (former_id bigint PRIMARY KEY, trailer_ids bigint[] NOT NULL);
        WITH merged AS (DELETE FROM identities WHERE digest LIKE 'id:%' RETURNING *)
        INSERT INTO successors
        SELECT substr(digest, 4)::bigint, ARRAY[trailer_id] FROM merged
        WHERE trailer_id IS NOT NULL;

        CREATE TABLE hosts (
            name text PRIMARY KEY,
            next_turn_at timestamptz NOT NULL,
            gap interval NOT NULL
        );

        CREATE TABLE watches (
            id serial PRIMARY KEY,
            digest text NOT NULL UNIQUE,
            location text NOT NULL,
            allow_hosts text[] NOT NULL,
            wanted jsonb NOT NULL,
            every integer NOT NULL,
            skips_present boolean NOT NULL,
            next_check_at timestamptz NOT NULL DEFAULT now(),
            sent_at timestamptz,
            checked_at timestamptz,
            last_success timestamptz,
            error text,
            added integer NOT NULL DEFAULT 0,
            waiting text[] NOT NULL DEFAULT '{}'
        );

        CREATE TABLE sightings (
            watch_id integer REFERENCES watches ON DELETE CASCADE,
            digest text,
            first_seen_at timestamptz NOT NULL DEFAULT now(),
            opened smallint NOT NULL DEFAULT 0,
            is_handled boolean NOT NULL DEFAULT false,
            PRIMARY KEY (watch_id, digest)
        );
    """)
