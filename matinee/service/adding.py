"""Adding trailers. The same link or the same bytes, however often, make one trailer."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from sqlalchemy import Connection

from schemas.errors import BadInputError
from schemas.pipeline import Folder, Priority, State
from schemas.records import Entry, Film, Refusal
from storage import bucket, catalogue, cleanup, identities, plans, trailers
from storage.database import Lock, lock, transaction
from tasks import dispatch, serving
from tasks.pipeline import PIPELINE

# Work starts after each batch, and a file takes far longer to hand in than a link.
_BATCH_OF_FILES, _BATCH_OF_LINKS = 32, 2000
_UPLOADS_AT_ONCE = 4

Outcome = int | Refusal  # a trailer's id, or why there is none


@dataclass(frozen=True)
class Terms:
    priority: Priority
    allow_hosts: Sequence[str] = ()
    force: bool = False  # bring back what was removed


def add(items: Iterable[Entry | Refusal], terms: Terms) -> Iterator[Outcome]:
    """An outcome for each item, in order."""
    describes_films = False
    for kind, alike in groupby(items, key=lambda item: type(getattr(item, "location", None))):
        while batch := list(islice(alike, _BATCH_OF_LINKS if kind is str else _BATCH_OF_FILES)):
            yield from (item for item in batch if isinstance(item, Refusal))
            if entries := [item for item in batch if isinstance(item, Entry)]:
                yield from _add_batch(entries, terms)
                dispatch.admit()
                describes_films |= any(entry.film != Film() for entry in entries)
    if describes_films:
        serving.refresh()


def _add_batch(entries: Sequence[Entry], terms: Terms) -> list[Outcome]:
    digests = [_identity(entry) for entry in entries]
    first = dict(zip(reversed(digests), reversed(entries), strict=True))
    with transaction() as db:
        known = _taken(db, digests, terms)
        unknown = [digest for digest in dict.fromkeys(digests) if digest not in known]
        folders = dict(zip(unknown, trailers.reserve(db, len(unknown)), strict=True))
    uploads = {folders[d]: file for d in unknown if isinstance(file := first[d].location, Path)}
    with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as pool:
        list(pool.map(_upload, uploads, uploads.values()))

    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        known = _taken(db, digests, terms)  # again: someone may have been quicker
        new = {digest: folders[digest].trailer_id for digest in unknown if digest not in known}
        created = {trailer_id: first[digest] for digest, trailer_id in new.items()}
        trailers.create(db, created, terms.allow_hosts, forced=terms.force)
        identities.assign(db, new)
        plans.start(db, list(created), PIPELINE, terms.priority, uploads)
        cleanup.schedule(db, [folders[digest].trailer_id for digest in unknown if digest in known])
        failed = set(catalogue.ids_in(db, [State.FAILED], filter(None, known.values())))
        outcomes: list[Outcome] = []
        for digest, entry in zip(digests, entries, strict=True):
            owner = new.get(digest) or known.get(digest)
            if owner is None or created.get(owner) is not entry:
                outcomes.append(_add_again(db, owner, entry, owner in failed, terms))
            else:
                outcomes.append(owner)
        return outcomes


def _add_again(
    db: Connection, trailer_id: int | None, entry: Entry, has_failed: bool, terms: Terms
) -> Outcome:
    try:
        if trailer_id is None:
            raise BadInputError(identities.REMOVED)
        trailers.amend(db, trailer_id, entry)
    except BadInputError as error:
        return Refusal(source=trailers.source_of(entry), reason=str(error))
    if has_failed:
        if isinstance(entry.location, str):
            order = trailers.Order(entry.location, terms.allow_hosts)
            trailers.renew_order(db, trailer_id, order, forced=terms.force)
        plans.retry(db, [trailer_id], PIPELINE, terms.priority)
    return trailer_id


def _taken(db: Connection, digests: Sequence[str], terms: Terms) -> dict[str, int | None]:
    owners = identities.owners(db, digests)
    return {digest: owner for digest, owner in owners.items() if owner or not terms.force}


def _identity(entry: Entry) -> str:
    if isinstance(entry.location, Path):
        return identities.of_content(entry.location)
    return identities.of_link(entry.location)


def _upload(folder: Folder, file: Path) -> None:
    bucket.upload(folder.key(bucket.SOURCE), file)
