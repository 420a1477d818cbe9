from schemas.settings import settings
from storage import bucket, identities, trailers
from storage.database import Lock, lock, transaction
from storage.stages import ClaimLostError
from tasks import scratch
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import FETCH
from workers.ingest.download import download
from workers.video.decode import check_is_picture


@stage_task(FETCH.name)
def fetch(attempt: Attempt) -> None:
    with transaction() as db:
        order = trailers.order_of(db, attempt.trailer_id)
    with scratch.folder() as work:
        allow_hosts = [*settings().allow_hosts, *order.allow_hosts]
        got = download(order.link, work, allow_hosts, attempt.lease.check)
        check_is_picture(got.file)  # or links that give the same error page would be merged
        digests = [identities.of_content(got.file)]
        if got.site_id:
            digests.append(identities.of_site_id(got.site_id))
        bucket.upload(attempt.folder.key(bucket.SOURCE), got.file)
    with transaction() as db:
        lock(db, Lock.IDENTITIES)
        attempt.finish(db)
        is_new = trailers.identify(db, attempt.trailer_id, digests, got.title)
    if not is_new:
        raise ClaimLostError("it is a copy, and was merged into the original")
