from collections.abc import Mapping

from sqlalchemy import Connection

from schemas.findings import Analysis
from workers.arrays import Arrays


def update(
    db: Connection, trailer_id: int, analysis: Analysis, features: Mapping[str, Arrays]
) -> None:
    pass
