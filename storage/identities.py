"""What makes two things one trailer, and what keeps a removed one away.

Only digests are stored, so a takedown keeps nothing of the link. Whoever writes here holds
`Lock.IDENTITIES`.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from schemas.links import canonical
from storage.database import among
from storage.tables import identities

REMOVED = "This trailer was removed earlier. To bring it back, add it with `matinee add --force`."


def of_content(file: Path) -> str:
    with file.open("rb") as content:
        return f"content:{hashlib.file_digest(content, 'sha256').hexdigest()}"


def of_link(link: str) -> str:
    return _digest("link", canonical(link))


def of_site_id(site_id: str) -> str:
    return _digest("site", site_id)


def of_former_id(trailer_id: int) -> str:
    """The id that a link had until it turned out to be a copy."""
    return f"id:{trailer_id}"


def owners(db: Connection, digests: Iterable[str]) -> dict[str, int | None]:
    """The trailer of each known digest, or None where it was removed."""
    return dict(db.execute(select(identities).where(among(identities.c.digest, digests))).all())


def assign(db: Connection, trailer_ids: Mapping[str, int | None]) -> None:
    if trailer_ids:
        rows = insert(identities)
        db.execute(
            rows.on_conflict_do_update(
                index_elements=[identities.c.digest], set_={"trailer_id": rows.excluded.trailer_id}
            ),
            [{"digest": digest, "trailer_id": owner} for digest, owner in trailer_ids.items()],
        )


def forget_content(db: Connection, trailer_id: int) -> None:
    own = identities.c.trailer_id == trailer_id
    db.execute(delete(identities).where(own, identities.c.digest.startswith("content:")))


def _digest(kind: str, name: str) -> str:
    return f"{kind}:{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"
