"""What makes two things one trailer, and what keeps a removed one away.

Only digests are stored, so a takedown keeps nothing of the link. Whoever writes here holds
`Lock.IDENTITIES`.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from sqlalchemy import Connection, delete, select, update

from schemas.links import canonical
from storage.database import among, bulk
from storage.tables import identities

REMOVED = "This trailer was removed earlier. To bring it back, add it with `matinee add --force`."


def of_content(file: Path) -> str:
    with file.open("rb") as content:
        return of_sha256(hashlib.file_digest(content, "sha256").hexdigest())


def of_sha256(digest: str) -> str:
    return f"content:{digest}"


def of_link(link: str) -> str:
    return _digest("link", canonical(link))


def of_site_id(site_id: str) -> str:
    return _digest("site", site_id)


def of_name(name: str) -> str:
    """Of a watched folder, or of something seen in a watched source."""
    return _digest("name", name)


def owners(db: Connection, digests: Iterable[str]) -> dict[str, int | None]:
    """The trailer of each known digest, or None where it was removed."""
    return dict(db.execute(select(identities).where(among(identities.c.digest, digests))).all())


def assign(db: Connection, trailer_ids: Mapping[str, int | None]) -> None:
    if trailer_ids:
        rows = bulk(identities, [{"digest": d, "trailer_id": i} for d, i in trailer_ids.items()])
        db.execute(
            rows.on_conflict_do_update(
                index_elements=[identities.c.digest], set_={"trailer_id": rows.excluded.trailer_id}
            )
        )


def pass_on(db: Connection, old_id: int, new_id: int) -> None:
    own = identities.c.trailer_id == old_id
    db.execute(update(identities).where(own).values(trailer_id=new_id))


def forget(db: Connection, trailer_id: int, *, only_content: bool = False) -> None:
    own = delete(identities).where(identities.c.trailer_id == trailer_id)
    db.execute(own.where(identities.c.digest.startswith("content:")) if only_content else own)


def _digest(kind: str, name: str) -> str:
    return f"{kind}:{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"
