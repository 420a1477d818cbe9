import pytest
from playwright.sync_api import expect

from tests.faces import FIRST, SECOND, group, portrait
from tests.media import scene, write_still, write_video
from workers.faces import pictures


@pytest.fixture
def nobody_afterwards(matinee):
    yield
    for person in matinee.json("people", "list"):
        matinee.run("people", "remove", person["name"])


def test_people_are_enrolled_named_judged_and_erased(matinee, page, tmp_path, nobody_afterwards):
    home = page.url
    headshots = [write_still(tmp_path / f"{each}.png", portrait(each)) for each in (FIRST, SECOND)]
    empty = write_still(tmp_path / "empty.png", scene(1))
    [enrolled] = matinee.json("people", "add", FIRST, empty, headshots[0], status=1)
    assert "No face" in enrolled["refused"][0]["reason"]

    photo = write_still(tmp_path / "photo.ppm", group(SECOND, FIRST))
    video = write_video(tmp_path / "video.mp4", [scene(2, 440, 240)] * 15 + [group(FIRST)] * 25)
    still, trailer = (each["id"] for each in matinee.json("add", photo, video, "--wait"))
    shown = matinee.json("show", trailer)
    assert [(each["name"], each["seconds"]) for each in shown["cast"]] == [(FIRST, 1)]
    assert 0.6 <= shown["shots"][1]["people"][0]["time"] < 1.6

    page.goto(f"{home}people")
    page.get_by_role("button", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill(SECOND)
    page.get_by_label("Photos").set_input_files(headshots[1])
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name=SECOND).click()
    page.get_by_role("button", name=f"Confirm {SECOND}").click()
    expect(page.locator(".sightings")).to_contain_text("confirmed")

    page.get_by_role("link", name="photo", exact=True).click()
    page.get_by_role("button", name=f"Reject {FIRST}").click()
    expect(page.locator("#cast li")).to_have_text([SECOND])
    page.get_by_label("Who is this?").fill(FIRST)
    page.get_by_role("button", name="Name", exact=True).click()
    expect(page.locator(".box.named")).to_have_count(2)

    def annotated():
        return page.request.get(f"{home}api/trailers/{still}/shots/0/annotated.jpg").body()

    before = pictures.from_jpeg(annotated())
    matinee.run("people", "remove", SECOND)
    _, columns, _ = (pictures.from_jpeg(annotated()) != before).nonzero()
    assert 0 < columns.max() < before.shape[1] * 0.6  # only the left face has lost its name
