"""Other people's files, as they come."""

from itertools import islice

import numpy as np
import pytest

from schemas.errors import BadInputError
from tests.media import SHARED, needs_shared
from workers.video.decode import decode
from workers.video.probe import probe
from workers.video.reader import Video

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
        ("no_duration.webm", (1280, 720), 4.94),
        ("prores_one_frame.mov", (320, 240), 0.04),
        ("sar_2x1.mp4", (1280, 360), 5),
        ("vfr_screen_recording.mp4", (3026, 1386), 8.73),
        ("vp9_odd_dimensions.mp4", (321, 241), 1),
    ],
)
def test_awkward_videos_have_their_true_shape_and_length(name, size, seconds):
    timeline = decode(SHARED / "formats" / name, lambda span: None)
    assert (timeline.size, timeline.duration) == (size, pytest.approx(seconds, abs=0.03))
    assert probe(SHARED / "formats" / name) == pytest.approx(seconds, abs=0.03)


# A frame's number, its time and the mean colour of its top left quarter, by the ffmpeg program.
@pytest.mark.parametrize(
    ("name", "number", "time", "colour"),
    [
        ("data_streams.mp4", 154, 5.133, (36, 35, 26)),
        ("iphone_rotated.mov", 12, 0.5, (100, 85, 73)),
        ("mpeg1_anamorphic.mpg", 18, 0.72, (214, 210, 197)),
        ("nasa_hdr10.mp4", 162, 6.48, (26, 34, 52)),  # its container rightly says that it is SDR
        ("nasa_two_video_streams.mp4", 195, 6.506, (25, 33, 52)),
        ("no_duration.webm", 37, 2.476, (2, 7, 5)),
        ("prores_one_frame.mov", 0, 0, (89, 63, 190)),
        ("sar_2x1.mp4", 75, 2.5, (159, 169, 2)),
        ("vfr_screen_recording.mp4", 31, 3.984, (42, 42, 49)),
        ("vp9_odd_dimensions.mp4", 12, 0.48, (150, 162, 10)),
    ],
)
def test_awkward_videos_are_upright_in_their_true_colours(name, number, time, colour):
    picture = next(islice(Video(SHARED / "formats" / name), number, None))
    assert picture.time == pytest.approx(time, abs=0.001)
    assert picture.rgb((100, 100))[:50, :50].mean(axis=(0, 1)) == pytest.approx(colour, abs=4)


def test_a_colour_chart_in_hdr_keeps_its_greys_apart():
    picture = next(iter(Video(SHARED / "formats" / "hevc_hlg_audio_first.mp4")))
    row = picture.rgb((100, 56))[43:49]
    greys = [row[:, left : left + 6].mean() for left in range(13, 83, 13)]
    assert np.diff(greys).max() < 0
    assert greys[0] - greys[2] > 5


@pytest.mark.parametrize("folder", ["trailers", "shots", "actions"])
def test_whole_videos_pass_as_whole(folder):
    files = [file for file in (SHARED / folder).rglob("*") if file.suffix in (".mp4", ".webm")]
    assert min(map(probe, files)) > 0


@pytest.mark.parametrize("name", ["audio_only.mp4", "audio_with_cover.m4a"])
def test_sound_is_refused_as_such(name):
    with pytest.raises(BadInputError, match="sound but no picture"):
        decode(SHARED / "formats" / name, lambda span: None)
