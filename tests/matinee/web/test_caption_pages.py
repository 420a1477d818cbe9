"""From a composed caption to the house style, through commands and real Chromium."""

from playwright.sync_api import expect

from tests.media import scene, write_still
from tests.stack import eventually

STYLE = "Pictured: Meryl Streep waves."
CORRECTED = "<i>Night</i> --> & day"


def captions(matinee, trailer_id):
    shots = matinee.json("show", trailer_id)["shots"]
    return [(shot["caption"], shot["caption_source"]) for shot in shots]


def test_captions_are_composed_then_learnt_and_an_editor_has_the_last_word(
    page, matinee, new_video, tmp_path
):
    [added] = matinee.json("add", new_video(shots=2), "--wait")
    trailer, untrained = added["id"], matinee.json("status")["model"]
    assert [source for _, source in captions(matinee, trailer)] == ["composed"] * 2

    page.goto(f"/trailers/{trailer}")
    page.get_by_label("Caption").first.fill(CORRECTED)
    page.keyboard.press("Enter")
    expect(page.locator("#caption-0")).to_contain_text("By an editor")
    assert (
        "&lt;i&gt;Night&lt;/i&gt; --&gt; &amp; day"
        in matinee.run("captions", "export", trailer).stdout
    )

    matinee.run("people", "add", "Meryl Streep")
    for number in range(40):
        write_still(tmp_path / f"{number}.png", scene(number))
    rows = "".join(f"{number}.png,{STYLE}\n" for number in range(41))
    (table := tmp_path / "captions.csv").write_text(f"image,caption\n{rows}")
    imported = matinee.json("captions", "import", table, status=1)
    assert (imported["pictures"], imported["with_names"], imported["refused"]) == (40, 40, 1)

    trained = matinee.json("train", "--wait")
    assert (trained["promoted"], "The captioner was refused" in trained["reason"]) == (False, True)
    try:
        matinee.run("models", "promote", trained["version"])
        [later] = matinee.json("add", new_video("later.mp4"), "--wait")
        learnt = ("Pictured: someone waves.", "house style")
        eventually(lambda: not matinee.json("status")["awaiting_captions"])
        assert captions(matinee, later["id"]) == [learnt]
        assert captions(matinee, trailer) == [(CORRECTED, "editor"), learnt]
        page.goto(f"/trailers/{later['id']}")
        page.get_by_role("button", name="See where it looked").click()
        page.get_by_role("button", name="waves").focus()
        assert page.locator(".looks canvas").evaluate("veil => [veil.width, veil.height]") == [5, 5]
    finally:
        matinee.run("models", "promote", untrained)
        matinee.run("models", "unpin")
        matinee.run("people", "remove", "Meryl Streep")
    matinee.run("captions", "set", trailer, 1, "")
    assert [source for _, source in captions(matinee, trailer)] == ["composed"] * 2
