"""Giving a browser something that it can play: the source if that will do, or else a copy."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from schemas.errors import MatineeError, NotFoundError
from schemas.pipeline import Folder, Queue
from storage import bucket, cleanup, playback
from storage.database import transaction
from storage.leases import ClaimLostError
from tasks import scratch
from tasks.app import app
from tasks.errands import carry_out, remind
from tasks.lease import Lease

PREPARE = "prepare-playback"

_COPY = "playable-"
_QUICK_BYTES = 256 * 2**20
_LONGEST_UPLOAD = timedelta(hours=1)


def send(source: Folder) -> None:
    remind(playback.errand(source), PREPARE, Queue.CPU, trailer_id=source.trailer_id)


@app.task(name=PREPARE)
def prepare(trailer_id: int) -> None:
    with suppress(NotFoundError):  # it was taken down
        with transaction() as db:
            source = playback.standing(db, trailer_id).source
        if source:
            carry_out(playback.errand(source), partial(_prepare, source, may_copy=True))


def glance(source: Folder) -> None:
    """Settle it in this process, with no queue to wait in, if the source is small and will do."""
    if sum(size for _, size in bucket.sizes(source.key(bucket.SOURCE))) <= _QUICK_BYTES:
        carry_out(playback.errand(source), partial(_prepare, source, may_copy=False))


def _prepare(source: Folder, token: int, lease: Lease, *, may_copy: bool) -> None:
    from workers.video import playable  # and with it FFmpeg, which a mere sender is spared

    errand, key = playback.errand(source), source.key(bucket.SOURCE)
    with scratch.folder() as work:
        file = work / "source"
        _download(key, file)
        if media_type := playable.type_as_is(file):
            with transaction() as db:
                errand.finish(db, token, key=key, media_type=media_type, size=file.stat().st_size)
        elif may_copy:
            media_type = playable.write_copy(file, work / "copy", lease.check)
            _keep(source, token, work / "copy", media_type)
        else:
            with transaction() as db:
                errand.hand_back(db, token)


def _download(key: str, file: Path) -> None:
    try:
        bucket.download(key, file)
    except bucket.MissingObjectError:
        raise MatineeError("The trailer's file is missing from the bucket.") from None


def _keep(source: Folder, token: int, copy: Path, media_type: str) -> None:
    errand, key = playback.errand(source), source.key(f"{_COPY}{token}")
    with transaction() as db:
        errand.renew(db, token)
        # The folder may be emptied during the upload, and this worker may not live to see it.
        cleanup.schedule(db, [source.trailer_id], _LONGEST_UPLOAD)
    bucket.upload(key, copy)
    try:
        with transaction() as db:
            errand.finish(db, token, key=key, media_type=media_type, size=copy.stat().st_size)
    except ClaimLostError:
        bucket.delete([key])
    else:
        bucket.delete(each for each in bucket.keys(source.key(_COPY)) if each != key)
        cleanup.run(source.trailer_id)  # for a new download, which leaves this folder unnamed
