"""Entering links and uploaded files. The same link or the same bytes make one trailer."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from schemas.errors import BadInputError
from schemas.links import site_of
from schemas.pipeline import Folder, Stage, State
from schemas.records import Entry, Refusal, Trailer
from storage import catalogue, cleanup, identities, plans, trailers
from storage.database import Lock, lock
from storage.trailers import Terms

Outcome = int | Refusal  # a trailer's id, or why there is none
Identified = tuple[str, Entry]  # with the digest of its link or its bytes


def taken(db: Connection, digests: Iterable[str], terms: Terms) -> dict[str, int | None]:
    """The trailer of each digest that cannot become a new one, or None where it was removed."""
    owners = identities.owners(db, digests)
    return {digest: owner for digest, owner in owners.items() if owner or not terms.force}


def enter(
    db: Connection,
    entries: Sequence[Identified],
    terms: Terms,
    pipeline: Sequence[Stage],
    uploads: Mapping[str, Folder],
) -> list[Outcome]:
    """An outcome for each entry. `uploads` has the files that were unknown a moment ago."""
    lock(db, Lock.IDENTITIES)
    known = taken(db, (digest for digest, _ in entries), terms)
    first: dict[str, Entry] = {}
    for digest, entry in entries:
        if digest not in known:
            first.setdefault(digest, entry)
    links = {digest: e.location for digest, e in first.items() if isinstance(e.location, str)}
    stored = {digest: folder for digest, folder in uploads.items() if digest in first}
    new = dict(zip(links, trailers.new_ids(db, len(links)), strict=True))
    new |= {digest: folder.trailer_id for digest, folder in stored.items()}

    trailers.create(db, {new[digest]: first[digest] for digest in new}, terms)
    identities.assign(db, new)
    hosts = {new[digest]: site_of(link) for digest, link in links.items()}
    plans.start_links(db, hosts, pipeline[0], terms.priority)
    plans.start_uploads(db, stored.values(), pipeline, terms.priority)
    cleanup.schedule(db, [folder.trailer_id for d, folder in uploads.items() if d not in stored])

    owners = {**known, **new}
    repeats = {
        position: (owners.get(digest), entry)
        for position, (digest, entry) in enumerate(entries)
        if digest not in new or first.pop(digest, None) is None
    }
    again = dict(zip(repeats, _enter_again(db, [*repeats.values()], terms, pipeline), strict=True))
    return [again.get(position) or new[digest] for position, (digest, _) in enumerate(entries)]


def _enter_again(
    db: Connection,
    entries: Sequence[tuple[int | None, Entry]],
    terms: Terms,
    pipeline: Sequence[Stage],
) -> list[Outcome]:
    if not entries:
        return []
    before = {each.id: each for each in catalogue.records(db, (i for i, _ in entries if i))}
    outcomes: list[Outcome] = []
    amended = set()
    for trailer_id, entry in entries:
        try:
            if trailer_id is None:
                raise BadInputError(identities.REMOVED)
            if trailer_id in amended or _is_news(entry, before[trailer_id]):
                trailers.amend(db, trailer_id, entry, terms)
                amended.add(trailer_id)
            outcomes.append(trailer_id)
        except BadInputError as error:
            outcomes.append(Refusal(source=trailers.source_of(entry), reason=str(error)))
    asked = {o: e for o, (_, e) in zip(outcomes, entries, strict=True) if isinstance(o, int)}
    trailers.widen_filters(db, asked, terms)
    if terms.wanted is None:
        failed = [each for each in asked if before[each].state is State.FAILED]
        for trailer_id in failed:
            if isinstance(link := asked[trailer_id].location, str):
                trailers.renew_order(db, trailer_id, link, terms)
        plans.retry(db, failed, pipeline, terms.priority)
        plans.hurry(db, list(asked), terms.priority)
    return outcomes


def _is_news(entry: Entry, known: Trailer) -> bool:
    said = {"title": entry.title, **vars(entry.film)}
    return any(value not in (None, getattr(known, name)) for name, value in said.items())
