from schemas.pipeline import Folder, trailer_prefix
from storage import bucket, cleanup, stages, trailers
from tasks.pipeline import ANALYSERS
from tests.storage.driving import complete, do, pass_time


def put(folder, name):
    bucket.put(folder.key(name), b"x")
    return folder.key(name)


def test_packs_stay_until_the_trailer_is_done_and_abandoned_attempts_go(new_trailer):
    trailer_id = new_trailer()
    fetched, decoded = complete(trailer_id, "fetch", "decode")
    running = do(stages.claim, trailer_id, "colour")
    kept = {put(fetched.folder, "source"), put(running.folder, "features.npz")}
    pack = put(decoded.folder, "packs/colour/0")
    put(Folder(trailer_id, 0), "source")

    cleanup.run(trailer_id)
    assert set(bucket.keys(trailer_prefix(trailer_id))) == {*kept, pack}

    do(stages.finish, running, "1")
    complete(trailer_id, *(name for name in ANALYSERS if name != "colour"), "publish")
    cleanup.run_due()
    assert set(bucket.keys(trailer_prefix(trailer_id))) == kept


def test_what_a_worker_writes_after_a_takedown_is_collected(new_trailer):
    trailer_id = new_trailer()
    [fetched] = complete(trailer_id, "fetch")
    do(trailers.remove, [trailer_id])
    cleanup.run(trailer_id)
    put(fetched.folder, "source")
    pass_time(120)
    cleanup.run_due()
    assert bucket.keys("") == []


def test_an_upload_is_left_alone_until_it_has_clearly_been_abandoned(empty_servers):
    [folder] = do(trailers.reserve, 1)
    key = put(folder, "source")
    pass_time(3600)
    cleanup.run_due()
    assert bucket.keys("") == [key]
    pass_time(2 * 86400)
    cleanup.run_due()
    assert bucket.keys("") == []
