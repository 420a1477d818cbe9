"""Links, on real workers and against a site on loopback."""

from tests.stack import eventually
from tests.web import feed

DAY = "01 Mar 2026"


def test_a_playlist_makes_way_for_its_videos(trusting, site, new_video, tmp_path):
    links = [site.serve(f"/{n}/trailer.mp4", new_video().read_bytes()) for n in range(3)]
    items = [(f"Cut {n}", link, DAY) for n, link in enumerate(links)]
    playlist = site.serve("/all.rss", **feed(*items[:2]))
    (tmp_path / "films.csv").write_text(f"id,title,url\n6,Heat,{playlist}\n")
    added = trusting.json("add", tmp_path / "films.csv", "--wait")
    found = [(each["title"], each["external_id"], each["state"]) for each in added]
    assert found == [("Cut 0", "6", "done"), ("Cut 1", "6", "done")]

    site.serve("/all.rss", **feed(*items, ("Again", site.serve("/more.rss", **feed(*items)), DAY)))
    *kept, new, nested = trusting.json("add", playlist, "--wait", status=1)
    assert (kept, new["state"], "several videos" in nested["error"]) == (added, "done", True)
    assert len(trusting.json("list")) == 4


def test_a_body_that_ends_early_fails_and_is_tried_again_later_unasked(trusting, site, new_video):
    video = new_video().read_bytes()
    link = site.serve("/a.mp4", video[: len(video) // 2], Content_Length=None)
    [added] = trusting.json("add", link.replace("://", "://me:hunter2@"))

    def skip_the_waits():
        trusting.sql("UPDATE stages SET next_attempt_at = now() WHERE state = 'ready'")
        return trusting.sql("SELECT 1 FROM trailers WHERE state = 'failed'")

    eventually(skip_the_waits)
    shown = trusting.run("show", added["id"]).stdout
    assert ("incomplete" in shown, "tries again at" in " ".join(shown.split())) == (True, True)
    site.serve("/a.mp4", video)
    trusting.sql("UPDATE trailers SET retry_at = now()")
    eventually(lambda: trusting.sql("SELECT 1 FROM trailers WHERE state = 'done'"))
    logs = "".join(log.read_text() for log in (trusting.home / "logs").iterdir())
    assert "hunter2" not in shown + logs
    assert f"[trailer-{added['id']}-fetch-" in logs
