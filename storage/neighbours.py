"""The HNSW index by which a large version's nearest trailers are found without reading them all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select, text

from storage.database import Lock, outside_transaction
from storage.tables import vectors

LEAST_INDEXED = 10_000  # trailers; fewer are scanned about as quickly, and exactly
LONGEST_SHORTLIST = 1000  # pgvector's limit

_MOST_DIMENSIONS = 4000
_LEAST_BREADTH = 64

_VALID = text("""
    SELECT version, atttypmod FROM models
    JOIN pg_index ON indexrelid = to_regclass(format('vectors_%s_nearest', version)) AND indisvalid
    JOIN pg_attribute ON attrelid = indexrelid
    WHERE version = coalesce(:version, (SELECT served_version FROM installation))
""")


class Index(NamedTuple):
    version: int
    dimensions: int

    def shortlist(self, db: Connection, trailer_id: int, length: int) -> Sequence[int]:
        """About the best so many trailers for this one."""
        table = f"vectors_{self.version:d}"
        query = f"""
            SET LOCAL hnsw.ef_search = {max(length, _LEAST_BREADTH):d};
            SELECT trailer_id FROM {table}
            ORDER BY item::halfvec({self.dimensions:d})
                <#> (SELECT query FROM {table} WHERE trailer_id = :id)
            LIMIT :length
        """
        return db.scalars(text(query), {"id": trailer_id, "length": length}).all()


def of(db: Connection, version: int | None) -> Index | None:
    """That version's, or else the served one's."""
    row = db.execute(_VALID, {"version": version}).first()
    return Index(*row) if row else None


def lacking(db: Connection, version: int) -> Index | None:
    """The one that this version should have, and has not."""
    if of(db, version):
        return None
    size: ColumnElement[Any] = func.vector_dims(vectors.c.item)
    last = select(size).where(vectors.c.version == version).offset(LEAST_INDEXED - 1).limit(1)
    dimensions = db.scalar(last)
    return Index(version, dimensions) if dimensions and dimensions <= _MOST_DIMENSIONS else None


def build(version: int) -> None:
    """If it lacks one. That takes minutes, in which publishing and questions go on."""
    with outside_transaction() as db:
        is_first = db.scalar(select(func.pg_try_advisory_lock(Lock.INDEXING)))
        if not (index := is_first and lacking(db, version)):
            return
        table = f"vectors_{version:d}"
        for statement in (
            f"DROP INDEX CONCURRENTLY IF EXISTS {table}_nearest",  # what a killed build left
            # Before 0.8.4, pgvector could damage the index as it vacuumed it.
            f"ALTER TABLE {table} SET (vacuum_index_cleanup = off)",
            "SET maintenance_work_mem = '1GB'",
            "SET max_parallel_maintenance_workers = 0",  # a container has little shared memory
            f"CREATE INDEX CONCURRENTLY {table}_nearest ON {table} "
            f"USING hnsw ((item::halfvec({index.dimensions:d})) halfvec_ip_ops)",
            f"ANALYZE {table}",
        ):
            db.execute(text(statement))
