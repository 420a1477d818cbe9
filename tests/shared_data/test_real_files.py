"""Other people's files, as they come. Nothing here requests a link."""

import pytest

from schemas.errors import BadInputError
from schemas.records import Entry
from tests.media import SHARED, needs_shared
from workers.ingest.inputs import expand
from workers.video.decode import decode

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("name", "size", "seconds"),
    [
        ("av1_hdr10_portrait.mp4", (720, 1280), 4.24),
        ("data_streams.mp4", (480, 320), 10.29),
        ("hevc_hlg_audio_first.mp4", (1920, 1080), 0.3),
        ("iphone_rotated.mov", (480, 640), 1.02),
        ("mpeg1_anamorphic.mpg", (501, 288), 1.46),
        ("nasa_hdr10.mp4", (320, 180), 13),
        ("nasa_two_video_streams.mp4", (480, 270), 13.01),
        ("prores_one_frame.mov", (320, 240), 0.04),
        ("sar_2x1.mp4", (1280, 360), 5),
        ("vfr_screen_recording.mp4", (3026, 1386), 8.73),
        ("vp9_odd_dimensions.mp4", (321, 241), 1),
    ],
)
def test_awkward_videos_have_their_true_shape_and_length(name, size, seconds):
    timeline = decode(SHARED / "formats" / name, lambda span: None)
    assert (timeline.size, timeline.duration) == (size, pytest.approx(seconds, abs=0.1))


def test_a_video_without_a_declared_duration_gets_one():
    assert decode(SHARED / "formats" / "no_duration.webm", lambda span: None).duration > 0.5


@pytest.mark.parametrize("name", ["audio_only.mp4", "audio_with_cover.m4a"])
def test_sound_is_refused_as_such(name):
    with pytest.raises(BadInputError, match="sound but no picture"):
        decode(SHARED / "formats" / name, lambda span: None)


def test_the_list_of_films_is_read_whole():
    entries = list(expand([str(SHARED / "films" / "films.csv")]))
    assert len(entries) == 5023
    assert sum(entry.film.synopsis is not None for entry in entries) == 1904
    assert entries[0].location == SHARED / "films" / "stills" / "2.jpg"
    assert (entries[0].film.external_id, entries[0].film.year) == ("2", 1995)


@pytest.mark.parametrize(
    "name", ["archive_org_trailers", "tmdb_trailers", "youtube_onehot_no_header"]
)
def test_lists_as_people_keep_them_give_links(name):
    entries = list(expand([str(SHARED / "lists" / f"{name}.csv")]))
    assert len(entries) > 20
    assert all(isinstance(each, Entry) and each.location.startswith("http") for each in entries)


def test_two_encodes_of_a_trailer_find_each_other(matinee):
    names = "sintel_trailer_a.mp4", "sintel_rooftop_letterboxed.mp4", "sintel_trailer_b.mp4"
    asked, *_ = matinee.json("add", *(SHARED / "trailers" / name for name in names), "--wait")
    assert matinee.json("similar", asked["id"])[0]["title"] == "sintel_trailer_b"
