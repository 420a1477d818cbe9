"""Work that follows publishing."""

from sqlalchemy import Boolean, Column, Index, Table, Text, text

from storage.tables.common import errand_columns, metadata, owning_trailer

follow_ups = Table(
    "follow_ups",
    metadata,
    owning_trailer(),
    Column("name", Text, primary_key=True),
    Column("is_prompt", Boolean, nullable=False),
    *errand_columns(),
    Index(
        "follow_ups_open",
        "name",
        "state",
        "is_prompt",
        "trailer_id",
        postgresql_where=text("state <> 'done'"),
    ),
)
