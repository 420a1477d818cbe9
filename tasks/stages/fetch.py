from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from schemas.errors import BadInputError, PassingError
from schemas.listings import Listed, Listing, Wanted
from schemas.pipeline import Priority
from schemas.records import Entry, Refusal
from schemas.settings import settings
from storage import bucket, identities, trailers
from storage.database import Lock, lock, transaction
from storage.trailers import Terms
from tasks import intake, scratch, sites
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import FETCH
from workers.ingest.download import MAX_PLAYLIST, Download, download
from workers.video.errors import IncompleteError
from workers.video.probe import probe


@stage_task(FETCH.name)
def fetch(attempt: Attempt) -> None:
    with transaction() as db:
        entry, terms = trailers.order_of(db, attempt.trailer_id)
    link = str(entry.location)
    with scratch.folder() as work:
        with sites.visit(link, terms.allow_hosts) as access:
            got = download(link, work, access, attempt.lease.check, terms.wanted)
        if isinstance(got, Download):
            # Before its bytes name it, or links that give the same error page would be merged.
            known = Listed(link=link, title=entry.title or got.title, seconds=_length(got.file))
            if (terms.wanted or Wanted()).admits(known):
                return _keep(attempt, got)
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        attempt.finish(db)
        _give_way(db, attempt.trailer_id, got if isinstance(got, Listing) else None, terms)
    attempt.is_last = True
    return None


def _length(file: Path) -> float:
    try:
        return probe(file)
    except IncompleteError as error:  # a connection that breaks can look like a body's end
        raise PassingError(str(error)) from error


def _keep(attempt: Attempt, got: Download) -> None:
    digests = [identities.of_content(got.file)]
    if got.site_id:
        digests.append(identities.of_site_id(got.site_id))
    bucket.upload(attempt.folder.key(bucket.SOURCE), got.file)
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        attempt.finish(db)
        attempt.is_last = not trailers.identify(db, attempt.trailer_id, digests, got.title)


def _give_way(db: Connection, trailer_id: int, playlist: Listing | None, before: Terms) -> None:
    """A playlist makes way for its videos, and a video that a filter rules out, for nothing."""
    entry, terms = trailers.order_of(db, trailer_id)
    if playlist is None:
        if terms.wanted != before.wanted:
            raise PassingError("It was asked for again while a watch's filter was ruling it out.")
        return trailers.replace(db, trailer_id, [])
    if terms.wanted is not None:  # or playlists that name each other would never end
        raise BadInputError("The link leads to several videos. To take them all, add it yourself.")
    if not playlist.is_whole:
        raise BadInputError(
            f"The playlist has more than {MAX_PLAYLIST:,} videos. Add a list of those that you "
            "want, or follow it with `matinee watch add`."
        )
    videos = [Entry(location=v.link, title=v.title, film=entry.film) for v in playlist.videos]
    priority = terms.priority if len(videos) <= settings().in_flight else Priority.BATCH
    outcomes = intake.enter_links(db, videos, replace(terms, priority=priority, wanted=Wanted()))
    if not (others := [each for each in outcomes if isinstance(each, int) and each != trailer_id]):
        reasons = (each.reason for each in outcomes if isinstance(each, Refusal))
        raise BadInputError(next(reasons, "The link leads to an empty playlist."))
    return trailers.replace(db, trailer_id, others)
