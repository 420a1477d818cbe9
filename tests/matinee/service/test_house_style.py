import numpy as np
import pytest

from benchmarks.search import publish
from matinee.service import browsing, house_style, removing
from schemas.errors import NotFoundError
from storage import bucket, identities, labels
from tests.matinee.service.shots import AXES, shots_with
from tests.media import write_still
from tests.storage.driving import do
from workers.ingest.captions import ShotPlace, read_file


@pytest.fixture
def trailer(empty_servers):
    """Three shots of two seconds."""
    analysis, features = shots_with(AXES[:3], duration=6)
    for number, shot in enumerate(analysis.shots):
        bucket.put(f"keyframe-{number}", b"a keyframe")
        shot.keyframe = f"keyframe-{number}"
    return publish("Heat", analysis, features)


@pytest.fixture
def image(tmp_path):
    return write_still(tmp_path / "a.png", np.full((40, 40, 3), 128, np.uint8))


def teach(table, folder=None):
    return house_style.teach(read_file(table.encode(), "captions.csv", folder))


def by_editors(trailer):
    shots = browsing.show(str(trailer)).shots
    return [shot.caption if shot.caption_source == "editor" else None for shot in shots]


def test_a_shot_is_named_by_number_or_time_and_a_wrong_one_stops_no_other(trailer):
    rows = ["1,,First", ",0.5,Also first", ",4,Third", "4,,None", ",6.5,None", ",,Which?"]
    table = "trailer,shot,time,caption\n" + "".join(f"{trailer},{row}\n" for row in rows)
    imported = teach(f"{table}999,1,,None\n")
    assert (imported.pictures, imported.captions) == (2, 3)
    expected = ["shots 1 to 3, and no 4", "ends at 6", "several shots", "no trailer 999"]
    assert all(
        words in each.reason for words, each in zip(expected, imported.refusals, strict=True)
    )
    assert by_editors(trailer) == ["First", None, "Third"]


def test_a_picture_keeps_only_its_latest_captions_and_a_change_calls_for_training(trailer, image):
    for caption in ("Old", "New"):
        before = do(labels.digests)
        teach(f"image,caption\na.png,{caption}", image.parent)
        assert house_style.correct(str(trailer), 1, caption).caption == caption
        assert len(do(labels.digests) - before) == 2
    first, second = house_style.listing()
    assert first.captions == second.captions == ["New"]
    with pytest.raises(NotFoundError):
        house_style.forget([second.id, 10**9])
    assert by_editors(trailer) == [None, "New", None]
    house_style.forget([second.id])
    assert by_editors(trailer) == [None] * 3
    house_style.correct(str(trailer), 1, "Again")
    assert house_style.correct(str(trailer), 1, None).caption == "A scene."


def test_a_takedown_erases_what_was_taught_of_it_and_keeps_it_out(trailer, image):
    teach("image,caption\na.png,As a still", image.parent)
    do(identities.assign, {identities.of_content(image): trailer})
    assert by_editors(trailer) == ["As a still", None, None]
    house_style.correct(str(trailer), 2, "A shot")
    teach("image,caption\na.png,As a still", image.parent)
    assert len(house_style.listing()) == 2
    removing.remove([str(trailer)])
    assert house_style.listing() == []
    [refusal] = teach("image,caption\na.png,Again", image.parent).refusals
    assert "taken down" in refusal.reason


def test_an_unreadable_image_or_a_trailer_removed_meanwhile_stops_no_other(trailer, image):
    def remove_first(pictures):
        removing.remove([str(trailer)])
        return pictures

    places = [image.with_name("gone.png"), ShotPlace(str(trailer), 1), image]
    imported = house_style.teach([(each, "A dog") for each in places], remove_first)
    assert [each.source for each in imported.refusals] == [str(places[0]), f"trailer {trailer}"]
    assert [each.source for each in house_style.listing()] == [image.name]


def test_a_file_that_is_no_image_is_refused(empty_servers, tmp_path):
    (tmp_path / "a.jpg").write_text("words")
    imported = teach("image,caption\na.jpg,A", tmp_path)
    assert (imported.pictures, imported.refused, house_style.listing()) == (0, 1, [])
