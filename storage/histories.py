"""What viewers have seen, as arrays for a model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import (
    ARRAY,
    Connection,
    Integer,
    LargeBinary,
    Select,
    any_,
    bindparam,
    func,
    literal,
    select,
    true,
)

from schemas.viewings import Attribute, Histories, Totals
from storage import binary_copy
from storage.packing import SEEN
from storage.tables import viewers, viewing_totals

_IDS_IN_A_BUNDLE = 4096
_SEPARATOR = b"\0"  # which no text in Postgres holds

_HAS_VIEWINGS = func.length(viewers.c.history) > 0
_TOTALS = select(*viewing_totals.c["generation", "viewers", "seen", "today"])
_OF_VIEWER = select(*viewers.c["id", "history", "attributes"]).where(
    viewers.c.name == bindparam("name"), _HAS_VIEWINGS
)


def totals(db: Connection) -> Totals:
    row = db.execute(_TOTALS).one_or_none()
    return Totals(*row) if row else Totals(generation=0, viewers=0, seen=0, today=None)


def read(db: Connection) -> Histories:
    """Everybody's, as they were at one moment."""
    named = _attribute_names(db)
    bundles = [each for each in binary_copy.read(db, _bundles(named)) if each[0]]
    if named != _attribute_names(db):  # an import came between
        return read(db)
    ids, sizes, packed, *cells = (
        [row[place] for row in bundles] for place in range(3 + len(named))
    )
    attributes = {name: _attribute(each) for name, each in zip(named, cells, strict=True)}
    return _histories(
        np.frombuffer(b"".join(ids), ">i4"),
        np.frombuffer(b"".join(sizes), ">i4"),
        packed,
        {name: each for name, each in attributes.items() if each.values},
    )


def of_viewer(db: Connection, name: str) -> Histories:
    """Of nobody, if the viewer is unknown or has no viewings."""
    row = db.execute(_OF_VIEWER, {"name": name}).one_or_none()
    if row is None:
        return _histories([], [], [], {})
    only = np.zeros(1, np.int32)
    attributes = {key: Attribute([value], only) for key, value in sorted(row.attributes.items())}
    return _histories([row.id], [len(row.history)], [row.history], attributes)


def names(db: Connection, ids: Sequence[int]) -> dict[int, str]:
    """Of those who are still known."""
    # As text and as JSON, arrays cost the driver far less than an item or a row at a time.
    wanted = literal("{" + ",".join(map(str, ids)) + "}").cast(ARRAY(Integer))
    query = select(func.json_agg(viewers.c.id), func.json_agg(viewers.c.name))
    found, named = db.execute(query.where(viewers.c.id == any_(wanted))).one()
    return dict(zip(found or [], named or [], strict=True))


def _attribute_names(db: Connection) -> list[str]:
    return db.scalar(select(viewing_totals.c.attribute_names)) or []


def _bundles(attribute_names: Sequence[str]) -> Select[*tuple[bytes, ...]]:
    """For each range of ids, its viewers' ids, histories' sizes, histories and each attribute."""
    last_id = select(func.max(viewers.c.id)).scalar_subquery()
    ranges = (
        func.generate_series(0, last_id, _IDS_IN_A_BUNDLE).table_valued("first").render_derived()
    )
    some = (
        select(*viewers.c["id", "history", "attributes"])
        .where(viewers.c.id >= ranges.c.first, viewers.c.id < ranges.c.first + _IDS_IN_A_BUNDLE)
        .where(_HAS_VIEWINGS)
        .order_by(viewers.c.id)
        .correlate(ranges)
        .subquery()
    )
    packed = func.int4send(some.c.id), func.int4send(func.length(some.c.history)), some.c.history
    texts = (func.coalesce(some.c.attributes.op("->>")(name), "") for name in attribute_names)
    bundle = select(
        *(func.string_agg(each, b"", type_=LargeBinary) for each in packed),
        *(func.string_agg(func.textsend(each), _SEPARATOR, type_=LargeBinary) for each in texts),
    ).lateral()
    return select(*bundle.c).select_from(ranges.join(bundle, true()))


def _attribute(bundles: Sequence[memoryview]) -> Attribute:
    import pyarrow as pa  # slow to import, and only this needs it
    import pyarrow.compute as pc

    cells = pc.split_pattern(pa.array(map(bytes, bundles), pa.large_string()), _SEPARATOR).flatten()
    values = pc.unique(cells).sort()
    values = values.filter(pc.not_equal(values, ""))
    return Attribute(values.to_pylist(), np.array(pc.index_in(cells, values).fill_null(-1)))


def _histories(
    ids: ArrayLike,
    sizes: ArrayLike,
    packed: Sequence[bytes | memoryview],
    attributes: dict[str, Attribute],
) -> Histories:
    parts = [np.frombuffer(each, SEEN) for each in packed or [b""]]
    return Histories(
        viewers=np.array(ids, np.int32),
        starts=np.append(0, np.cumsum(sizes, dtype=np.int64) // SEEN.itemsize),
        films=np.concatenate([each["film"] for each in parts], dtype=np.int32),
        days=np.concatenate([each["day"] for each in parts], dtype=np.float32),
        is_liked=np.concatenate([each["is_liked"] for each in parts]),
        attributes=attributes,
    )
