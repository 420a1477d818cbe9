"""Folders are checked in this process, with the clock moved on. Feeds, by the real stack."""

import os
import time
from multiprocessing import get_context
from types import SimpleNamespace

import pytest

from matinee.service import browsing, removing, watching
from schemas.errors import BadInputError
from schemas.listings import Wanted
from schemas.records import Entry
from storage import trailers
from storage.trailers import Terms
from tasks import intake
from tasks import watch as task
from tests.media import panning, write_video
from tests.stack import eventually, settled
from tests.storage.driving import do, pass_time
from tests.web import feed
from workers.ingest import folders


@pytest.fixture
def drop(empty_servers, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "time", SimpleNamespace(time=lambda: time.time() + 60))
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


def look(watch, times=2):
    """The titles that are here afterwards."""
    for _ in range(times):
        pass_time(60)
        task.watch(watch.id)
    return [each.title for each in browsing.listing()]


def test_a_file_is_added_once_it_has_stayed_the_same_and_only_once(drop, new_video):
    watch = watching.add(drop, Wanted())
    new_video("drop/a.mp4")
    assert look(watch, 1) == []
    new_video("drop/a.mp4")
    assert look(watch, 1) == []
    assert look(watch, 1) == ["a"]

    removing.remove([str(browsing.listing()[0].id)])
    (drop / "a.mp4").rename(drop / "renamed.mp4")
    assert look(watch) == []
    [listed] = watching.listing()
    assert (listed.added, listed.error, listed.waiting) == (1, None, [])


@pytest.mark.parametrize("is_preallocated", [False, True])
def test_a_copy_that_has_stalled_is_left_until_it_is_whole(drop, tmp_path, is_preallocated):
    whole = write_video(tmp_path / "a.mp4", panning(1, 50), options={"movflags": "faststart"})
    content = whole.read_bytes()
    half = content[: len(content) // 2]
    (drop / "a.mp4").write_bytes(half.ljust(len(content) * is_preallocated, b"\0"))
    watch = watching.add(drop, Wanted())
    assert (look(watch, 3), watching.listing()[0].waiting) == ([], ["a.mp4: It is not whole yet."])
    (drop / "a.mp4").write_bytes(content)
    assert look(watch) == ["a"]


def test_a_file_that_never_becomes_whole_is_added_in_the_end_to_fail_in_view(drop):
    (drop / "a.mp4").touch()
    watch = watching.add(drop, Wanted())
    assert look(watch) == []
    pass_time(86400)
    assert look(watch) == ["a"]


def test_a_file_that_is_open_for_writing_is_left_even_if_it_plays(drop, new_video):
    watch = watching.add(drop, Wanted())
    with new_video("drop/a.mp4").open("ab"):
        assert look(watch) == []
    assert look(watch) == ["a"]


def test_a_format_that_cannot_say_whether_it_is_whole_has_to_rest_longer(drop, new_video):
    watch = watching.add(drop, Wanted())
    new_video("drop/a.ts")
    assert (look(watch), look(watch, 1)) == ([], ["a"])


def test_a_file_that_kills_the_check_holds_up_no_other_for_ever(drop, new_video, monkeypatch):
    def probe(file):
        return os._exit(1) if file.stem == "a" else 1

    monkeypatch.setattr(task, "probe", probe)
    for name in "ab":
        new_video(f"drop/{name}.mp4")
    watch = watching.add(drop, Wanted())
    look(watch, 1)
    for _ in range(3):
        (child := get_context("fork").Process(target=look, args=[watch, 1])).start()
        child.join()
        assert child.exitcode == 1
    assert look(watch, 1) == ["a", "b"]


def test_one_sources_filters_do_not_rule_out_what_another_asks_for(empty_servers):
    entries, short = (
        [Entry(location="https://films.example/a")],
        Terms(wanted=Wanted(max_duration=9)),
    )
    filters = []
    for terms in (short, short, Terms(wanted=Wanted(title=["a"])), Terms(), short):
        [trailer_id] = do(intake.enter_links, entries, terms)
        filters.append(do(trailers.order_of, trailer_id)[1].wanted)
    assert filters == [short.wanted, short.wanted, Wanted(), None, None]


def test_filters_on_title_duration_and_date(drop, new_video):
    for name in ("Heat TRAILER", "Heat interview", "Trailer reaction", "Old trailer"):
        new_video(f"drop/{name}.mp4", shots=2)
    new_video("drop/Short trailer.mp4")
    new_video("drop/Long trailer.mp4", shots=4)
    os.utime(drop / "Old trailer.mp4", (0, 0))
    durations = {"min_duration": 1, "max_duration": 2}
    wanted = Wanted(title=["trailer"], not_title=["React"], since="2020-01-01", **durations)
    assert look(watching.add(drop, wanted)) == ["Heat TRAILER"]


def test_what_is_there_already_can_be_skipped(drop, new_video):
    old = new_video("drop/old.mp4")
    watch = watching.add(drop, Wanted(), only_new=True)
    old.chmod(0o600)
    new_video("drop/new.mp4")
    assert look(watch) == ["new"]


def test_a_folder_that_goes_away_is_reported_and_keeps_its_last_success(drop):
    watch = watching.add(drop, Wanted())
    look(watch)
    [before] = watching.listing()
    drop.rmdir()
    look(watch)
    [after] = watching.listing()
    assert "cannot be read" in after.error
    assert after.last_success == before.last_success is not None


def test_only_a_folder_or_a_link_can_be_watched(drop, new_video):
    for source, reason in ((new_video(), "no folder"), (str(drop), "link")):
        with pytest.raises(BadInputError, match=reason):
            watching.add(source, Wanted())


def test_a_feed_is_followed_on_beat(trusting, site, new_video):
    def item(title, day="01 Mar 2026", shots=1):
        return (
            title,
            site.serve(f"/{len(site.answers)}.mp4", new_video(shots=shots).read_bytes()),
            day,
        )

    items = [item("Heat trailer"), item("Interview"), item("Old trailer", "01 Mar 1999")]
    long = item("Long trailer", shots=5)  # only its download tells
    link = site.serve("/feed", **feed(*items, long)) + "?key=hunter2"
    filters = "--title", "trailer", "--since", "2020-01-01", "--max-duration", 2
    [watch] = trusting.json("watch", "add", link, *filters, "--every", 2, "--wait")

    def titles():
        return [each.title for each in trusting.sql("SELECT title FROM trailers ORDER BY id")]

    eventually(lambda: titles() == ["Heat trailer"])
    site.serve("/feed", **feed(item("Ronin trailer"), *items, long))
    eventually(lambda: titles() == ["Heat trailer", "Ronin trailer"])
    assert {settled(trusting, each["id"])["state"] for each in trusting.json("list")} == {"done"}
    assert not {"/1.mp4", "/2.mp4"} & set(site.requested)

    site.serve("/feed", status=404)
    eventually(lambda: "link is dead" in str(trusting.json("status")["warnings"]))
    [listed] = trusting.json("status")["watches"]
    assert (listed["last_success"] > watch["last_success"], "hunter2" in str(listed)) == (
        True,
        False,
    )
    trusting.run("watch", "remove", watch["id"])
    assert (trusting.json("watch", "list"), len(titles())) == ([], 2)
