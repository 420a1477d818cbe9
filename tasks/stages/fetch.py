from schemas.settings import settings
from storage import bucket, identities, trailers
from storage.database import Lock, lock, transaction
from storage.stages import ClaimLostError
from tasks.attempt import Attempt, stage_task
from tasks.pipeline import FETCH
from workers.ingest.download import download


@stage_task(FETCH.name)
def fetch(attempt: Attempt) -> None:
    with transaction() as db:
        order = trailers.order_of(db, attempt.trailer_id)
    with attempt.scratch() as scratch:
        allow_hosts = [*settings().allow_hosts, *order.allow_hosts]
        got = download(order.link, scratch, allow_hosts, attempt.check)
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
