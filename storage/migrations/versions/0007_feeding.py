"""Tags, availability and webhooks."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE films
            ADD tags text[], ADD tag_keys text[], ADD available_from date, ADD available_until date;

        CREATE TABLE webhooks (
            id serial PRIMARY KEY,
            url text NOT NULL,
            secret text NOT NULL,
            events text[] NOT NULL,
            allow_hosts text[] NOT NULL,
            free_at timestamptz NOT NULL DEFAULT now(),
            asked_at timestamptz,
            failing_since timestamptz,
            error text,
            last_success timestamptz,
            dropped integer NOT NULL DEFAULT 0
        );

        CREATE TABLE deliveries (
            id text PRIMARY KEY DEFAULT 'msg_' || gen_random_uuid(),
            webhook_id integer NOT NULL REFERENCES webhooks ON DELETE CASCADE,
            trailer_id bigint REFERENCES trailers ON DELETE CASCADE,
            type text NOT NULL,
            data jsonb NOT NULL,
            happened_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            attempts smallint NOT NULL DEFAULT 0,
            due_at timestamptz NOT NULL DEFAULT clock_timestamp()
        );
        CREATE INDEX ix_deliveries_trailer_id ON deliveries (trailer_id);
        CREATE INDEX deliveries_due ON deliveries (webhook_id, due_at);
    """)
    # A restore drops the tables and migrates again, so the functions may be there already.
    op.execute("""
        CREATE OR REPLACE FUNCTION announce(event text, said jsonb, about bigint DEFAULT NULL)
        RETURNS void LANGUAGE plpgsql AS $$ BEGIN
            -- The lock skips a webhook that is being removed, which would fail the event itself.
            INSERT INTO deliveries (webhook_id, trailer_id, type, data)
            SELECT id, about, event, said FROM webhooks WHERE event = ANY (events)
            ORDER BY id FOR KEY SHARE;
        END $$;

        CREATE OR REPLACE FUNCTION announce_end() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM announce('trailer.' || NEW.state, jsonb_build_object(
                'id', NEW.id, 'external_id', external_id,
                'title', coalesce(NEW.title, NEW.source), 'error', NEW.error
            ), NEW.id) FROM films WHERE id = NEW.film_id;
            RETURN NULL;
        END $$;
        CREATE TRIGGER announce_end AFTER UPDATE OF state ON trailers FOR EACH ROW
            WHEN (NEW.state <> OLD.state AND NEW.state IN ('done', 'failed'))
            EXECUTE FUNCTION announce_end();

        CREATE OR REPLACE FUNCTION announce_removal() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            -- A copy or a playlist that makes way has successors, and is no takedown.
            PERFORM announce(
                'trailer.removed', jsonb_build_object('id', OLD.id, 'external_id', external_id)
            ) FROM films
            WHERE id = OLD.film_id AND NOT EXISTS (SELECT FROM successors WHERE former_id = OLD.id);
            RETURN OLD;
        END $$;
        CREATE TRIGGER announce_removal BEFORE DELETE ON trailers FOR EACH ROW
            EXECUTE FUNCTION announce_removal();

        CREATE OR REPLACE FUNCTION announce_swap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM announce('model.swapped', jsonb_build_object(
                'version', NEW.served_version, 'previous_version', OLD.served_version
            ));
            RETURN NULL;
        END $$;
        CREATE TRIGGER announce_swap AFTER UPDATE OF served_version ON installation FOR EACH ROW
            WHEN (NEW.served_version <> OLD.served_version) EXECUTE FUNCTION announce_swap();

        CREATE OR REPLACE FUNCTION announce_failure() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM announce(
                'training.failed', jsonb_build_object('id', NEW.id, 'reason', NEW.reason)
            );
            RETURN NULL;
        END $$;
        CREATE TRIGGER announce_failure AFTER UPDATE OF state ON trainings FOR EACH ROW
            WHEN (NEW.state <> OLD.state AND NEW.state = 'failed')
            EXECUTE FUNCTION announce_failure();

        -- What was waiting when a backup was made is old news when it is restored.
        CREATE OR REPLACE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            RETURN NULL;
        END $$;
        CREATE TRIGGER only_from_triggers BEFORE INSERT ON deliveries FOR EACH ROW
            WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION skip_row();
    """)
