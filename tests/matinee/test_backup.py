import gzip
import io
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import text

from benchmarks.installation import Installation
from matinee.service import backups, browsing, removing, setup
from schemas.errors import MatineeError
from schemas.records import Entry
from storage import bucket, cleanup, dump, migrations
from storage.database import transaction
from storage.trailers import Terms
from tasks import intake
from tests.stack import eventually, settled, stage_state, without_worker
from tests.storage.driving import pass_time


@pytest.fixture
def new_home():
    with TemporaryDirectory(prefix="matinee-") as home:
        yield (other := Installation(Path(home), retrain_cron="off"))
        other.run("down")


def contents(matinee):
    return {each.object_name: each.etag for each in matinee.objects("trailers/")}


def test_a_backup_taken_during_work_carries_everything_into_an_empty_home(
    matinee, new_home, new_video, tmp_path
):
    videos = [new_video(f"{name}.mp4") for name in "abcde"]
    done, _, removed = matinee.json("add", *videos[:3], "--wait")
    matinee.run("remove", removed["id"])
    matinee.run("viewings", "import", "-", stdin="viewer,film\ntab\there \\N,6\n")
    with without_worker(matinee, "gpu-detect"):
        [unfinished] = matinee.json("add", videos[3])
        eventually(lambda: stage_state(matinee, unfinished["id"], "actions") == "done")
        file = Path(matinee.json("backup", tmp_path)["file"])
    assert file.stat().st_mode & 0o077 == 0
    assert "not empty" in matinee.run("restore", file, status=1).stderr

    assert new_home.json("restore", file)["trailers"] == 3
    new_home.run("up", "--detach")
    for each in (matinee, new_home):
        assert settled(each, unfinished["id"])["state"] == "done"
    for question in (["show", done["id"]], ["similar", unfinished["id"]], ["list"], ["models"]):
        assert new_home.json(*question) == matinee.json(*question)
    own = f"trailers/{done['id']}/"
    assert {k: v for k, v in contents(matinee).items() if k.startswith(own)}.items() <= contents(
        new_home
    ).items()
    for table in ("packed_viewings", "viewers", "watched_films", "viewing_totals"):
        assert new_home.sql(f"SELECT * FROM {table}") == matinee.sql(
            f"DELETE FROM {table} RETURNING *"
        )
    still_removed, new = new_home.json("add", videos[2], videos[4], "--wait", status=1)
    assert ("removed earlier" in still_removed["error"], new["state"]) == (True, "done")
    assert new["id"] > unfinished["id"]


@pytest.fixture
def backup(empty_servers, new_video, tmp_path):
    list(intake.add([Entry(location=new_video())], Terms()))
    return backups.back_up(tmp_path / "backup.tar.gz").file


@pytest.mark.parametrize("damage", ["cut", "flipped", "other"])
def test_a_damaged_backup_is_refused_before_anything_starts(backup, tmp_path, damage):
    whole = backup.read_bytes()
    middle = whole.index(b"mdat") + 100
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    backup.write_bytes(
        {"cut": whole[:-9], "flipped": flipped, "other": gzip.compress(b"a")}[damage]
    )
    target = Installation(tmp_path / "home")
    assert "damaged or incomplete" in target.run("restore", backup, status=1).stderr
    assert not target.home.exists()


def test_nothing_is_deleted_from_under_a_backup_and_a_takedown_ends_after_it(backup):
    [source] = bucket.keys("trailers/")
    with dump.nothing_deleted():
        removing.remove([str(browsing.listing()[0].id)])
        assert bucket.keys("trailers/") == [source]
    pass_time(60)
    cleanup.run_due()
    assert bucket.keys("trailers/") == []


def test_a_bucket_that_another_installation_uses_is_never_written_to(backup):
    with transaction() as db:
        db.execute(text("TRUNCATE films, identities CASCADE"))
    for attempt in (lambda: backups.restore(backup), lambda: setup.install(print)):
        with pytest.raises(MatineeError, match="another bucket"):
            attempt()


def test_a_restore_that_was_interrupted_can_be_repeated(backup, monkeypatch):
    with transaction() as db:
        db.execute(text("TRUNCATE films, identities CASCADE"))
    bucket.delete(keys := bucket.keys(""))
    with monkeypatch.context() as patch:
        patch.setattr(dump, "finish_loading", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            backups.restore(backup)
    assert browsing.listing() == []
    assert (backups.restore(backup).trailers, bucket.keys("")) == (len(browsing.listing()), keys)


def test_the_wrong_bucket_does_not_replace_a_good_backup(backup):
    good = backup.read_bytes()
    bucket.delete(bucket.keys(""))
    with pytest.raises(MatineeError, match="holds nothing"):
        backups.back_up(backup)
    assert backup.read_bytes() == good


def test_the_rows_of_an_older_schema_are_upgraded_as_they_are_restored(empty_servers):
    tables = {
        "films": (["id"], "4\n"),
        "trailers": (["id", "film_id", "source"], "7\t4\ta.mp4\n"),
        "identities": (["digest", "trailer_id"], "id:9\t7\n"),
        "installation": (["id"], "t\n"),
    }
    with transaction() as db:
        dump.start_loading(db, "0002")
        for name, (columns, lines) in tables.items():
            dump.read_table(db, name, columns, io.BytesIO(lines.encode()))
        dump.finish_loading(db, {"trailer_ids": 9})
        assert migrations.revision(db) == migrations.revisions()[0]
    assert browsing.show("9").source == "a.mp4"


def test_a_copy_of_a_home_never_reaches_the_original(matinee, new_home, new_video):
    for name in ("stack.json", "addresses.env", "supervisord.pid"):
        shutil.copy(matinee.home / name, new_home.home)
    assert "does not answer" in new_home.run("add", new_video(), status=1).stderr
    assert (new_home.json("down"), matinee.json("list")) == ({"stopped": False}, [])


def test_a_home_that_holds_nothing_is_not_backed_up(new_home, tmp_path):
    assert "no installation" in new_home.run("backup", tmp_path, status=1).stderr
