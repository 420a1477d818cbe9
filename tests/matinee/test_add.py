import json
import shutil

import numpy as np
import pytest

from benchmarks.installation import Installation
from tests.media import BIKES, CARPHONE, panning, scene, write_sound, write_still, write_video
from tests.stack import eventually, settled, stored, without_worker
from tests.tiny_yolo import backdrop, draw
from workers.video.reader import Video


def test_a_link_goes_in_and_an_analysed_trailer_comes_out(trusting, site, tmp_path):
    with_box = draw(backdrop(1, 320, 180), "box", (0.1, 0.2, 0.45, 0.7))
    file = write_video(tmp_path / "a.mp4", [with_box] * 25 + panning(5, 50))
    link = site.serve("/Heat.mp4", file.read_bytes())
    [added] = trusting.json("add", link, "--wait")
    shown = trusting.json("show", added["id"])

    assert (added["source"], added["title"], added["state"]) == (link, "Heat", "done")
    assert added.items() <= shown.items()
    assert (shown["duration"], shown["width"], shown["height"]) == (3, 320, 180)
    first, second = shown["shots"]
    assert [(each["start"], each["end"]) for each in shown["shots"]] == [(0, 1), (1, 3)]
    assert first["objects"][0]["label"] == "box"
    assert first["objects"][0]["box"] == pytest.approx([0.1, 0.2, 0.45, 0.7], abs=0.08)
    assert second["motion"]["pan"] == pytest.approx(50 / 320, rel=0.1)
    assert second["actions"][0]["score"] >= second["actions"][4]["score"] > 0
    assert trusting.s3().get_object("matinee", second["keyframe"]).read()[:2] == b"\xff\xd8"
    kept = ["features.npz"] * 6 + ["keyframes/0.jpg", "keyframes/1.jpg", "source"]
    eventually(lambda: stored(trusting, added["id"]) == kept)
    assert "pans right" in trusting.run("show", added["id"]).stdout


def test_the_same_bytes_are_one_trailer_and_the_same_name_is_not(trusting, site, new_video):
    one, other = new_video("one.mp4"), new_video("other.mp4")
    links = [
        site.serve("/a/trailer.mp4", one.read_bytes()),
        site.serve("/b/trailer.mp4", other.read_bytes()),
        site.serve("/c/copy.mp4", one.read_bytes()),
    ]
    first_ids = [each["id"] for each in trusting.json("add", *links, links[0])]
    again = trusting.json("add", *links, "--wait")

    assert [each["state"] for each in again] == ["done", "done"]
    assert trusting.json("add", one, other) == again
    assert len(trusting.json("list")) == 2
    assert trusting.json("show", first_ids[0]) == trusting.json("show", first_ids[2])


def test_a_list_keeps_what_it_says_about_each_film(matinee, tmp_path):
    (tmp_path / "stills").mkdir()
    for seed in (1, 2, 3):
        write_still(tmp_path / "stills" / f"{seed}.jpg", scene(seed))
    films = tmp_path / "films.csv"
    films.write_text(
        "movieId,file,title,year,genres,synopsis\n"
        '6,stills/1.jpg,Heat,1995,Crime|Drama,"Robbers, and a cop."\n'
        "6,stills/2.jpg,Heat teaser,,,\n"
        "8,stills/3.jpg,Ronin,1998,Action,\n"
    )
    matinee.run("add", films, "--wait")
    heat = matinee.json("show", "ext:6")
    assert (heat["title"], heat["year"], heat["kind"]) == ("Heat teaser", 1995, "still")
    assert (heat["genres"], heat["synopsis"]) == (["Crime", "Drama"], "Robbers, and a cop.")
    assert [each["external_id"] for each in matinee.json("similar", "ext:6")] == ["8"]
    assert [each["external_id"] for each in matinee.json("similar", "ext:8", "-k", 10**30)] == ["6"]

    films.write_text("id,file,genres\n8,stills/3.jpg,Thriller\n9,stills/1.jpg,\n")
    ronin, clash = matinee.json("add", films, status=1)
    assert (ronin["title"], ronin["year"], ronin["genres"]) == ("Ronin", 1998, ["Thriller"])
    assert "belongs to film 6, not 9" in clash["error"]


def test_folders_and_standard_input(matinee, new_video, tmp_path):
    (tmp_path / "drop" / "more").mkdir(parents=True)
    new_video("drop/a.MP4")
    shutil.copy(new_video("drop/more/b.mkv"), tmp_path / "drop" / "c.mkv")
    (tmp_path / "drop" / "._a.mp4").write_text("resource fork")
    (tmp_path / "drop" / "notes.docx").write_text("notes")
    added = matinee.json("add", tmp_path / "drop", "-", "--wait", stdin=f"{new_video('d.mp4')}\n")
    assert [(each["title"], each["state"]) for each in added] == [(t, "done") for t in "acd"]


def test_bad_inputs_fail_with_a_reason_and_hold_up_nothing(trusting, site, new_video, tmp_path):
    (tmp_path / "noise.mp4").write_bytes(bytes(range(256)) * 100)
    (tmp_path / "empty.mp4").touch()
    reasons = {
        site.serve("/gone.mp4", status=404) + "?token=hunter2": "link is dead",
        site.serve("/news", b"<html><p>News</p></html>", "text/html"): "No video was found",
        write_sound(tmp_path / "song.m4a"): "sound but no picture",
        tmp_path / "noise.mp4": "not a video or an image",
        tmp_path / "empty.mp4": "empty",
        tmp_path / "missing.mp4": "There is no file",
    }
    finished = trusting.run("add", *reasons, new_video(), "--wait", "--json", status=1)
    *failed, good = json.loads(finished.stdout)

    assert good["state"] == "done"
    for record, reason in zip(failed, reasons.values(), strict=True):
        assert (record["state"], reason in record["error"]) == ("failed", True)
    logs = "".join(log.read_text() for log in (trusting.home / "logs").iterdir())
    assert "hunter2" not in finished.stdout + finished.stderr + logs
    assert "link is dead" in trusting.run("similar", failed[0]["id"], status=1).stderr


def test_retry_downloads_a_mended_link_again(trusting, site, new_video):
    video = new_video().read_bytes()
    [broken] = trusting.json("add", site.serve("/a.mp4", b"Under repair" * 9), "--wait", status=1)
    site.serve("/a.mp4", video)
    [mended] = trusting.json("retry", "--wait")
    assert (mended["id"], mended["state"], mended["error"]) == (broken["id"], "done", None)


def test_links_that_give_the_same_junk_stay_apart(trusting, site):
    links = [site.serve(path, b'{"error": "asleep"}') for path in ("/a.mp4", "/b.mp4")]
    assert [each["source"] for each in trusting.json("add", *links, "--wait", status=1)] == links


def test_a_private_link_needs_to_be_allowed(matinee, site):
    [refused] = matinee.json("add", site.serve("/a.mp4", b"x"), "--wait", status=1)
    assert "MATINEE_ALLOW_HOSTS" in refused["error"]
    assert site.requested == []


def test_another_encode_is_the_most_similar_trailer(matinee, tmp_path):
    frames = [picture.rgb((320, 136)) for picture in Video(BIKES)][30:137]
    original = write_video(tmp_path / "original.mp4", frames)
    boxed = [np.pad(frame, [(52, 52), (0, 0), (0, 0)]) for frame in frames]
    copy = write_video(tmp_path / "letterboxed.avi", boxed, codec="mpeg4", bit_rate=600_000)
    asked, *_ = matinee.json("add", original, CARPHONE, copy, "--wait")

    nearest, other = matinee.json("similar", asked["id"])
    assert (nearest["title"], other["title"]) == ("letterboxed", "carphone_pristine")
    assert 1 >= nearest["score"] > 0.9 > 0.7 > other["score"] > 0


def test_a_dry_run_shows_the_rows_and_needs_no_server_or_site(site, tmp_path):
    link = site.serve("/a.mp4")
    rows = [f"6,Heat,{link}?token=hunter2", "7,Up,youtu.be/aaaaaaaaaaa", "8,Lost,missing.mp4"]
    rows.append("7,Up,https://m.youtube.com/watch?v=aaaaaaaaaaa&t=3")
    (tmp_path / "films.csv").write_text("\n".join(["id,title,url", *rows]))
    never_started = Installation(tmp_path / "home")
    heat, up, lost = never_started.json("add", tmp_path / "films.csv", "--dry-run", status=1)
    assert (heat["external_id"], heat["source"], up["title"]) == ("6", f"{link}?token=***", "Up")
    assert (lost["source"].endswith("row 4"), "There is no file" in lost["error"]) == (True, True)
    assert (site.requested, never_started.home.exists()) == ([], False)


def test_an_urgent_trailer_overtakes_the_backlog(matinee, tmp_path):
    stills = [write_still(tmp_path / f"{seed}.png", scene(seed)) for seed in range(19)]
    with without_worker(matinee, "cpu"):
        matinee.run("add", *stills[1:])
        [urgent] = matinee.json("add", stills[0])
    assert settled(matinee, urgent["id"])["state"] == "done"
    first = "SELECT trailer_id FROM stages WHERE name = 'publish' ORDER BY finished_at LIMIT 3"
    assert (urgent["id"],) in matinee.sql(first)
