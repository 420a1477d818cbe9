import subprocess
import sys

import pytest
from sqlalchemy import text

from matinee.service import playing, removing
from schemas.errors import NotFoundError
from schemas.pipeline import Folder
from schemas.records import Entry
from storage import bucket, playback
from storage.leases import MAX_ATTEMPTS
from storage.trailers import Terms
from tasks import broker, intake
from tasks import playback as task
from tests.storage.driving import do


def run(statement):
    do(lambda db: db.execute(text(statement)))


def messages():
    with broker.connected() as client:
        return sum(task.PREPARE in each for each in client.lrange("cpu", 0, -1))


def lose_messages():
    with broker.connected() as client:
        client.delete("cpu")


def source_of(trailer_id):
    return do(playback.standing, trailer_id).source


def copies():
    return [key for key in bucket.keys("") if not key.endswith(bucket.SOURCE)]


@pytest.fixture
def add(empty_servers):
    def decoded(file):
        [trailer_id] = intake.add([Entry(location=file)], Terms())
        run("UPDATE trailers SET kind = 'video' WHERE link IS NULL")
        lose_messages()
        return trailer_id

    return decoded


@pytest.fixture
def awkward(add, new_video):
    trailer_id = add(new_video("a.mkv"))
    assert playing.playback(trailer_id).state == "preparing"
    return trailer_id


def test_an_ordinary_mp4_is_ready_at_once_with_no_worker(add, new_video):
    got = playing.playback(add(file := new_video()))
    assert (got.state, got.media_type, got.size) == ("ready", "video/mp4", file.stat().st_size)
    assert bucket.get(got.key) == file.read_bytes()
    assert messages() == 0


def test_many_viewers_cause_one_copy_which_a_takedown_erases(awkward):
    assert {playing.playback(awkward).state for _ in range(5)} == {"preparing"}
    assert messages() == 1
    task.prepare(awkward)
    task.prepare(awkward)
    got = playing.playback(awkward)
    assert (copies(), got.size) == ([got.key], len(bucket.get(got.key)))
    removing.remove([str(awkward)])
    task.prepare(awkward)
    assert bucket.keys("") == []
    with pytest.raises(NotFoundError):
        playing.playback(awkward)


def test_a_lost_message_is_sent_again(awkward):
    lose_messages()
    run("UPDATE playbacks SET send_at = send_at - interval '11 s'")
    playing.playback(awkward)
    assert messages() == 1


def test_a_file_that_kills_its_workers_comes_back_only_so_often(awkward):
    for _ in range(MAX_ATTEMPTS):
        assert messages() == 1
        lose_messages()
        assert do(playback.errand(source_of(awkward)).claim)
        run("UPDATE playbacks SET lease_until = now()")
        got = playing.playback(awkward)
    assert (got.state, messages()) == ("failed", 0)
    assert "stopped its worker" in got.error
    assert playing.retry(awkward).state == "preparing"
    task.prepare(awkward)
    assert playing.playback(awkward).state == "ready"


def before_upload(monkeypatch, action):
    upload = bucket.upload

    def once(key, file):
        monkeypatch.setattr(bucket, "upload", upload)
        action()
        upload(key, file)

    monkeypatch.setattr(bucket, "upload", once)


def test_a_takedown_during_the_job_leaves_nothing(awkward, monkeypatch):
    before_upload(monkeypatch, lambda: removing.remove([str(awkward)]))
    task.prepare(awkward)
    assert bucket.keys("") == []


def test_a_new_download_during_the_job_is_what_plays(awkward, monkeypatch, new_video):
    newer = Folder(awkward, source_of(awkward).token + 1000)

    def download_again():
        bucket.upload(newer.key(bucket.SOURCE), new_video())
        run(f"UPDATE stages SET output_token = {newer.token} WHERE name = 'fetch'")

    before_upload(monkeypatch, download_again)
    task.prepare(awkward)
    assert [playing.playback(awkward).key] == bucket.keys("") == [newer.key(bucket.SOURCE)]


def test_a_bad_file_fails_with_its_cause(awkward):
    bucket.put(source_of(awkward).key(bucket.SOURCE), b"<html>Not found</html>")
    task.prepare(awkward)
    assert "not a video" in playing.playback(awkward).error


def test_a_link_is_preparing_until_its_download_fails(add):
    trailer_id = add("https://films.example/a.mp4")
    assert (playing.playback(trailer_id).state, messages()) == ("preparing", 0)
    run("UPDATE trailers SET state = 'failed', error = 'It is private.'")
    assert playing.playback(trailer_id).error == "It is private."


def test_asking_loads_no_heavy_library():
    script = "import sys; from matinee.service import mapping, playing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"av", "cv2", "sklearn"} & set(loaded)
