"""Checking a watched source, and adding what is new in it."""

import logging
from contextlib import suppress
from datetime import date
from pathlib import Path

from schemas.errors import BadInputError, MatineeError, OutageError
from schemas.links import is_link, without_secrets
from schemas.listings import Listed
from schemas.records import Entry, Refusal
from storage import identities, watches
from storage.database import transaction
from storage.leases import MAX_ATTEMPTS, ClaimLostError
from storage.trailers import Terms
from storage.watches import Check
from tasks import dispatch, intake, scratch, sites
from tasks.app import app
from tasks.lease import Lease
from tasks.pipeline import WATCH
from workers.ingest import folders
from workers.ingest.download import listing
from workers.video.errors import IncompleteError
from workers.video.limits import check_size
from workers.video.probe import probe

log = logging.getLogger(__name__)

_GIVEN_UP_SECONDS = 6 * 3600  # a copy that stalls for this long is added, so that it fails in view
_SOON_SECONDS = 5
_AFTER_FAILURE_SECONDS = 300


@app.task(name=WATCH)
def watch(watch_id: int) -> None:
    with transaction() as db:
        check = watches.claim(db, watch_id)
    if check is None:
        return
    lease = Lease(lambda db: watches.renew(db, check))
    with suppress(ClaimLostError):
        try:
            with lease.kept():
                look = _look_at_site if is_link(check.location) else _look_in_folder
                waiting, again_in = look(check, lease)
        except Exception as error:
            _record(check, error)
        else:
            with transaction() as db:
                watches.succeed(db, check, waiting, again_in)


def _look_at_site(check: Check, lease: Lease) -> tuple[list[str], None]:
    with (
        scratch.folder() as work,
        sites.visit(check.location, check.allow_hosts, to_list=True) as access,
    ):
        found = listing(check.location, work, access, lease.check)
    videos = {identities.of_name(video.key or video.link): video for video in found.videos}
    with transaction() as db:
        unseen = watches.sight(db, check, videos)
        entries = [
            Entry(location=video.link, title=video.title)
            for digest, video in videos.items()
            if digest in unseen and check.wanted.admits(video)
        ]
        outcomes = intake.enter_links(db, entries, _terms(check))
        watches.handle(db, check, unseen, added=sum(isinstance(each, int) for each in outcomes))
    dispatch.admit()
    return [], None


def _look_in_folder(check: Check, lease: Lease) -> tuple[list[str], float | None]:
    """Returns why files were left for later, and when to look again if some are just arriving."""
    files = intake.files_in(Path(check.location))
    with transaction() as db:
        ages = watches.sight(db, check, files)
    settled = {d: file for d, file in files.items() if ages.get(d, 0) >= folders.SETTLE_SECONDS}
    in_use = folders.open_for_writing(settled.values()) if settled else set()
    waiting = []
    for digest, file in settled.items():
        lease.check()
        try:
            if file in in_use or not folders.is_at_rest(file, ages[digest]):
                raise BadInputError("It may still be being written.")
            check_size(file.stat().st_size)
            seconds = _length(file, ages[digest], check, digest)
            day = date.fromtimestamp(file.stat().st_mtime)
            known = Listed(link="", title=file.stem, seconds=seconds, published=day)
            added = check.wanted.admits(known) and _add(file, check)
        except (BadInputError, OSError) as error:
            waiting.append(f"{file.name}: {getattr(error, 'strerror', error)}")
        else:
            with transaction() as db:
                watches.handle(db, check, [digest], added=int(added))
    return waiting, folders.SETTLE_SECONDS if len(ages) > len(settled) else None


def _length(file: Path, unchanged_for: float, check: Check, digest: str) -> float | None:
    """None for a file that is unsound. It is added all the same, to fail alone with its reason."""
    with transaction() as db:
        if watches.count_opening(db, check, digest, +1) > MAX_ATTEMPTS:
            return None
    try:
        return probe(file)
    except IncompleteError as error:
        if unchanged_for < _GIVEN_UP_SECONDS:
            raise BadInputError("It is not whole yet.") from error
        return None
    except Exception:
        return None
    finally:
        with transaction() as db:
            watches.count_opening(db, check, digest, -1)


def _add(file: Path, check: Check) -> bool:
    [outcome] = intake.add([Entry(location=file)], _terms(check))
    if isinstance(outcome, Refusal) and outcome.reason != identities.REMOVED:
        raise BadInputError(outcome.reason)
    return isinstance(outcome, int)


def _terms(check: Check) -> Terms:
    return Terms(allow_hosts=check.allow_hosts, wanted=check.wanted)


def _record(check: Check, error: Exception) -> None:
    with transaction() as db:
        if isinstance(error, ClaimLostError | OutageError | sites.TooEarlyError):
            return watches.put_off(db, check, _SOON_SECONDS)
        is_known = isinstance(error, MatineeError)
        log.warning("The check failed: %s", error, exc_info=None if is_known else error)
        reason = str(error) if is_known else without_secrets(repr(error))[:200]
        return watches.fail(db, check, reason, min(check.every, _AFTER_FAILURE_SECONDS))
