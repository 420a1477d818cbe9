"""Checking a watched source, and adding what is new in it."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from schemas.errors import BadInputError, MatineeError, OutageError, PassingError
from schemas.links import is_link, without_secrets
from schemas.listings import Listed
from schemas.records import Entry, Refusal
from storage import identities, watches
from storage.database import transaction
from storage.stages import ClaimLostError
from storage.trailers import Terms
from storage.watches import Check
from tasks import dispatch, intake, scratch, sites
from tasks.app import app
from tasks.lease import Lease
from tasks.pipeline import WATCH
from workers.ingest import folders
from workers.ingest.download import listing
from workers.ingest.inputs import media_in
from workers.video.errors import IncompleteError
from workers.video.limits import check_size
from workers.video.probe import probe

log = logging.getLogger(__name__)

SETTLE_SECONDS = 5  # for which a file must stay the same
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
        sites.visit(check.location, check.allow_hosts, cut_in=True) as access,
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
    files = dict(_sighted(Path(check.location)))
    with transaction() as db:
        ages = watches.sight(db, check, files)
    settled = {d: file for d, file in files.items() if ages.get(d, 0) >= SETTLE_SECONDS}
    in_use = folders.open_for_writing(settled.values()) if settled else set()
    waiting = []
    for digest, file in settled.items():
        lease.check()
        try:
            if file in in_use or folders.has_just_changed(file, SETTLE_SECONDS):
                raise BadInputError("It is still being written.")
            is_wanted = check.wanted.admits(_described(file, ages[digest]))
            added = is_wanted and _add(file, check)
        except (BadInputError, OSError) as error:
            waiting.append(f"{file.name}: {getattr(error, 'strerror', error)}")
        else:
            with transaction() as db:
                watches.handle(db, check, [digest], added=int(added))
    return waiting, SETTLE_SECONDS if len(ages) > len(settled) else None


def _sighted(folder: Path) -> Iterator[tuple[str, Path]]:
    if not os.access(folder, os.R_OK | os.X_OK):
        raise PassingError(f"The ingest worker cannot read {folder}. Check that it is mounted.")
    for file in media_in(folder):
        with suppress(FileNotFoundError):
            yield _digest(file), file


def _digest(file: Path) -> str:
    """A file that is written to is seen anew."""
    size, modified, _ = folders.stamp(file)
    return identities.of_name(f"{file}\0{size}\0{modified}")


def _described(file: Path, unchanged_for: float) -> Listed:
    status = file.stat()
    check_size(status.st_size)
    try:
        seconds = probe(file)
    except BadInputError as error:
        if isinstance(error, IncompleteError) and unchanged_for < _GIVEN_UP_SECONDS:
            raise BadInputError("It is not whole yet.") from error
        seconds = None  # it will fail with its reason
    published = date.fromtimestamp(status.st_mtime)
    return Listed(link="", title=file.stem, seconds=seconds, published=published)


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
