"""A row for each viewer, in place of one for each viewing."""

from alembic import op

revision = "0009"
down_revision = "0008"

_TABLES = """
    CREATE TABLE viewers (
        id serial PRIMARY KEY,
        name text COLLATE "C" NOT NULL UNIQUE,
        history bytea NOT NULL DEFAULT '',
        last_day real,
        attributes jsonb NOT NULL DEFAULT '{}',
        CONSTRAINT whole_records CHECK (length(history) % 9 = 0)
    );

    CREATE TABLE packed_viewings (
        viewer_id integer PRIMARY KEY REFERENCES viewers ON DELETE CASCADE,
        viewings bytea NOT NULL CONSTRAINT whole_records CHECK (length(viewings) % 20 = 0)
    );

    -- Compressing them would cost more time than it saves.
    ALTER TABLE viewers ALTER history SET STORAGE EXTERNAL;
    ALTER TABLE packed_viewings ALTER viewings SET STORAGE EXTERNAL;

    CREATE TABLE watched_films (
        id serial PRIMARY KEY,
        external_id text NOT NULL UNIQUE,
        viewers integer NOT NULL DEFAULT 0,
        fans integer NOT NULL DEFAULT 0,
        CONSTRAINT fans_are_viewers CHECK (fans BETWEEN 0 AND viewers)
    );

    CREATE TABLE forgotten_viewers (digest bytea PRIMARY KEY);

    CREATE TABLE viewing_totals (
        id boolean PRIMARY KEY DEFAULT true CONSTRAINT only_one CHECK (id),
        generation bigint NOT NULL,
        viewers integer NOT NULL,
        seen bigint NOT NULL,
        today real,
        viewers_stamp bigint NOT NULL DEFAULT 0,
        attribute_names text[] NOT NULL DEFAULT '{}'
    );
"""

_CARRY_OVER = """
    INSERT INTO watched_films (external_id)
    SELECT film FROM viewings GROUP BY film ORDER BY film COLLATE "C";

    CREATE TEMPORARY TABLE seen AS
    SELECT viewer, film, coalesce(min(nullif(time, -9223372036854775808)), min(time)) AS time,
        (min(nullif(time, -9223372036854775808))::float8 / 86400e6::float8)::real AS day,
        string_agg(
            int4send(film) || int8send(time)
                || float4send(coalesce(rating, 'NaN')) || float4send(coalesce(fraction, 'NaN')),
            '' ORDER BY time
        ) AS viewings,
        coalesce(
            (array_agg(rating > 0.5 AND is_watched ORDER BY time DESC)
                FILTER (WHERE rating IS NOT NULL))[1],
            bool_or(is_watched)
        ) AS is_liked
    FROM (
        SELECT viewer COLLATE "C", watched_films.id AS film, rating, fraction,
            coalesce(fraction >= 0.5, true) AS is_watched,
            coalesce((extract(epoch FROM watched_at) * 1e6)::bigint, -9223372036854775808) AS time
        FROM viewings JOIN watched_films ON external_id = film
    ) AS numbered GROUP BY viewer, film;

    INSERT INTO viewers (name, history, last_day)
    SELECT viewer,
        string_agg(
            int4send(film) || float4send(coalesce(day, 'NaN')) || boolsend(is_liked),
            '' ORDER BY time, film
        ),
        max(day)
    FROM seen GROUP BY viewer ORDER BY viewer;

    INSERT INTO packed_viewings
    SELECT id, string_agg(viewings, '' ORDER BY film)
    FROM seen JOIN viewers ON name = viewer GROUP BY id;

    UPDATE watched_films SET viewers = counted.viewers, fans = counted.fans
    FROM (
        SELECT film, count(*) AS viewers, count(*) FILTER (WHERE is_liked) AS fans
        FROM seen GROUP BY film
    ) AS counted WHERE id = film;

    INSERT INTO viewing_totals (generation, viewers, seen, today)
    SELECT nextval('tokens'), count(*), sum(length(history) / 9),
        percentile_disc(0.99) WITHIN GROUP (ORDER BY last_day)
    FROM viewers HAVING count(*) > 0;

    DROP TABLE seen, viewings;
"""


def upgrade() -> None:
    op.execute(_TABLES)
    op.execute(_CARRY_OVER)
