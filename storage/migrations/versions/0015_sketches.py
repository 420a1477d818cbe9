"""A sketch of each shot's vector."""

import numpy as np
from alembic import op
from sqlalchemy import text

from storage import sketching

revision = "0015"
down_revision = "0014"

_NEXT_TRAILERS = text("""
    SELECT trailer_id, min(version), array_agg(shot), array_agg(take), array_agg(is_card),
        string_agg(substr(halfvec_send(vector), 5), '')
    FROM moments WHERE trailer_id > :last GROUP BY trailer_id ORDER BY trailer_id LIMIT 200
""")
_ADD = text("INSERT INTO sketches VALUES (:id, :version, hashint8extended(:id, 0), :shots)")


def upgrade() -> None:
    op.execute("""
        CREATE INDEX ix_moments_version ON moments (version);
        CREATE TABLE sketches (
            trailer_id bigint PRIMARY KEY REFERENCES trailers ON DELETE CASCADE,
            version text NOT NULL,
            stamp bigint NOT NULL,
            shots bytea NOT NULL
        );
        CREATE INDEX sketches_by_stamp ON sketches (version, stamp);
    """)
    db, last = op.get_bind(), -1
    while rows := db.execute(_NEXT_TRAILERS, {"last": last}).all():
        for last, version, shots, takes, are_cards, halves in rows:
            vectors = np.frombuffer(halves, ">f2").reshape(len(shots), -1)
            packed = sketching.pack(list(zip(shots, takes, are_cards, strict=True)), vectors)
            db.execute(_ADD, {"id": last, "version": version, "shots": packed})
