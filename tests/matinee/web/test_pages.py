"""A day's work, in real Chromium."""

import re
from urllib.parse import quote

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import logged_in
from tests.media import BIKES, BUNNY, write_still
from tests.stack import MADE, without_worker
from workers.video.reader import Video

PAGES = ("/", "/add", "/search", "/map", "/models", "/survey", "/queues", "/docs")
TITLE = '<img src=x onerror="alert(1)"> & Co'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def video(page, question):
    return page.locator("video").evaluate(f"video => {question}")


def until(page, condition):
    while not video(page, condition):
        assert video(page, "video.error") is None
        page.wait_for_timeout(100)


@pytest.fixture
def old_format(tmp_path):
    """The bunny with its sound, as no browser plays it."""
    with av.open(BUNNY) as source, av.open(tmp_path / "Bunny.avi", "w") as target:
        picture = target.add_stream("mpeg4", 25, width=640, height=360, bit_rate=3_000_000)
        sound = target.add_stream("ac3", 48000, layout="stereo")
        for frame in source.decode(video=0, audio=0):
            target.mux((picture if isinstance(frame, av.VideoFrame) else sound).encode(frame))
        target.mux([*picture.encode(), *sound.encode()])
    return tmp_path / "Bunny.avi"


def test_each_page_has_something_to_say_before_there_is_anything(page):
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        for address in PAGES:
            assert page.goto(address).ok
            expect(page.locator("main :is(h1, .title)").first).to_be_attached()
            assert page.evaluate("document.documentElement.scrollWidth") == width, address
    page.goto("/map")
    expect(page.get_by_text("Nothing to map yet")).to_be_visible()
    page.goto("/")
    page.get_by_role("link", name="Add trailers").click()
    press(page, "Log out")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_adding_playing_searching_and_correcting(page, matinee, old_format, tmp_path):
    page.goto("/add")
    with without_worker(matinee, "gpu-action"):
        page.locator("#drop input").set_input_files([BIKES, old_format])
        bikes = page.locator(".journeys > li", has_text="bikes")
        expect(bikes.locator(".stages .done", has_text="colour")).to_be_visible()
        expect(bikes.locator(".stages .sent", has_text="actions")).to_be_visible()
    expect(page.locator(".journeys .state.done")).to_have_count(2)

    bikes.get_by_role("link").click()
    trailer_id = page.url.rpartition("/")[2]
    starts = [shot["start"] for shot in matinee.json("show", trailer_id)["shots"]]
    until(page, "video.readyState >= 1")
    page.locator(".shots button").nth(2).click()
    assert video(page, "video.currentTime") == pytest.approx(starts[2], abs=0.05)
    page.keyboard.press("ArrowLeft")
    assert video(page, "video.currentTime") == pytest.approx(starts[1], abs=0.05)
    expect(page.locator(".shot:visible")).to_contain_text(f"Shot 2 of {len(starts)}")

    page.keyboard.press("/")
    page.keyboard.type("a cartoon rabbit on the grass\n")
    page.locator("#moments .card a", has_text="Bunny").first.click()
    until(page, "video.currentTime > 0.5 && video.webkitAudioDecodedByteCount > 0")
    [best] = matinee.json("search", "a cartoon rabbit on the grass", "-k", 1)
    assert best["title"] == "Bunny"

    page.goto("/search?text=a bowl of ramen")
    expect(page.get_by_text("Nothing fits")).to_be_visible()
    shown = next(each for each in Video(BIKES) if each.time > starts[2] + 0.5)
    still = write_still(tmp_path / "a.png", np.ascontiguousarray(shown.rgb(shown.size)))
    page.locator(".asking [type=file]").set_input_files(still)
    expected = f"/trailers/{trailer_id}#t={starts[2]}"
    expect(page.locator("#moments .card a").first).to_have_attribute("href", expected)

    page.goto("/")
    press(page, "Edit bikes")
    page.locator("#editor").get_by_label("Title").fill(TITLE)
    page.locator("#editor").get_by_label("Genres").fill("Sport, Documentary")
    press(page, "Save")
    expect(page.locator(".card", has_text=TITLE)).to_contain_text("Sport, Documentary")
    assert matinee.json("show", trailer_id)["genres"] == ["Sport", "Documentary"]
    page.goto("/")
    page.get_by_label("Genre", exact=True).select_option("Sport")
    press(page, "Filter")
    expect(page.locator(".card")).to_have_count(1)

    page.goto(f"/trailers/{best['id']}/similar")
    expect(page.locator(".matches h2")).to_have_text(TITLE)
    press(page, "Bad match")
    expect(page.get_by_role("button", name="Bad match", pressed=True)).to_be_visible()
    assert matinee.sql("SELECT is_good FROM marks") == [(False,)]

    page.goto("/map")
    expect(page.locator("#state")).to_contain_text("2 of 2")
    page.locator("canvas").press("ArrowRight")
    expect(page.locator("#peek img")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/trailers/\d+$"))


def test_a_failure_is_told_in_plain_words_and_can_be_retried(page, matinee, site, new_video):
    link = f"http://{site.host}/heat.mp4"
    page.goto("/add")
    page.get_by_label("Paste links").fill(f"{link}\nheat")
    press(page, "Add links")
    expect(page.locator("#notes")).to_contain_text("link")
    expect(page.locator(".journeys")).to_contain_text("a private address")
    matinee.allowing(site.host).run("add", link)
    expect(page.locator(".journeys")).to_contain_text("link is dead")
    site.serve("/heat.mp4", new_video().read_bytes())
    press(page, "Retry")
    expect(page.locator(".journeys .state")).to_have_text("done")


def test_training_judging_and_rolling_back(page, stocked):
    untrained = stocked.json("status")["model"]
    page.route("**/media/**", lambda route: route.fulfill(status=204))  # made-up films have none
    page.goto("/models")
    press(page, "Train now")
    expect(page.get_by_role("progressbar")).to_be_visible()
    served = page.locator(".version", has=page.get_by_text("served", exact=True))
    expect(served.locator(".curves svg").first).to_be_visible()
    trained = stocked.json("status")["model"]
    assert trained != untrained

    page.goto("/survey")
    page.locator("[name=second]").select_option(str(untrained))
    expect(page.locator("#left li")).to_have_count(5)
    press(page, "Equal 2")
    page.get_by_text(f"Tally of version {untrained} against {trained}").click()
    expect(page.locator(".tally[open]")).to_contain_text("1 equal")

    page.goto("/models")
    press(page, f"Roll back to {untrained}")
    expect(page.locator(".version", has_text="served, pinned")).to_contain_text(
        f"Version {untrained}"
    )
    assert stocked.json("status")["model"] == untrained


def test_asking_who_will_watch_and_forgetting_a_viewer(page, stocked, api):
    page.route("**/media/**", lambda route: route.fulfill(status=204))
    page.goto("/trailers/ext:0/audience")
    expect(page.get_by_text("knows of no viewings")).to_be_visible()
    viewer = "<b>a/1?</b>"
    seen = "".join(f"{fan},{film}\n" for film, each in enumerate(MADE) for fan in each.fans)
    seen += "".join(f"{viewer},{film}\n" for film in range(100))
    api.post("/api/viewings", content=f"viewer,film\n{seen}").raise_for_status()
    [comp] = api.get("/api/trailers/ext:0/comps", params={"k": 1, "by": "lift"}).json()
    page.reload()
    expect(page.locator("#by-lift td").first).to_have_text(comp["title"])

    page.get_by_role("link", name=viewer).click()
    [best] = api.get(f"/api/viewers/{quote(viewer, '')}/recommendations?k=1").json()
    expect(page.locator("#viewer td").first).to_have_text(best["title"])
    assert viewer in api.get("/api/trailers/ext:0/audience.csv").text
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Forget this viewer")
    expect(page.locator("#viewer")).to_contain_text("the most popular")
    assert viewer not in stocked.run("audience", "ext:0", "-k", 1000, "--csv").stdout


def test_someone_who_may_only_read_is_offered_nothing_else(browser, matinee, new_video):
    [added] = matinee.json("add", new_video(), "--wait")
    page = logged_in(browser, matinee, "visitor", "--read-only")
    for address in (*PAGES, f"/trailers/{added['id']}"):
        page.goto(address)
        assert page.locator("main :is([data-edit], [data-send]):not(dialog *), #drop").count() == 0
    page.context.close()
