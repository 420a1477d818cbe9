from fractions import Fraction

import numpy as np
import pytest

from schemas.errors import BadInputError
from tests.media import BIKES, panning, write_sound, write_video
from workers.video.reader import Video

ORANGE = (230, 120, 30)


def flat(width, height):
    return [np.full((height, width, 3), ORANGE, np.uint8)] * 3


def first_picture(file):
    picture = next(iter(Video(file)))
    return picture.rgb(picture.size)


@pytest.mark.parametrize(
    ("size", "tags"),
    [
        pytest.param((320, 180), {}, id="untagged SD is BT.601"),
        pytest.param((1280, 720), {}, id="untagged HD is BT.709"),
        pytest.param((320, 180), {"colorspace": 1}, id="tagged BT.709"),
        pytest.param((320, 180), {"color_range": 2}, id="full range"),
        pytest.param((320, 180), {"pix_fmt": "yuv422p10le", "colorspace": 1}, id="10 bits"),
    ],
)
def test_colours_come_out_as_they_went_in(tmp_path, size, tags):
    rgb = first_picture(write_video(tmp_path / "a.mp4", flat(*size), **tags))
    assert rgb.mean(axis=(0, 1)) == pytest.approx(ORANGE, abs=4)


def test_a_rotated_video_is_upright(tmp_path):
    frame = np.zeros((180, 320, 3), np.uint8)
    frame[:, :80] = 255  # the left edge, which a clockwise turn brings to the top
    rgb = first_picture(write_video(tmp_path / "a.mp4", [frame] * 2, rotation=-90))
    assert rgb.shape == (320, 180, 3)
    assert rgb[:70].min() > 240
    assert rgb[90:].max() < 15


def test_an_anamorphic_video_has_its_true_shape(tmp_path):
    file = write_video(tmp_path / "a.mp4", flat(160, 180), sample_aspect_ratio=Fraction(2))
    assert first_picture(file).shape == (180, 320, 3)


def test_times_follow_the_timestamps_from_zero(tmp_path):
    times = [10, 10.04, 10.08, 11, 13]
    video = Video(write_video(tmp_path / "a.mkv", panning(1, 5), times=times))
    assert [picture.time for picture in video] == pytest.approx([0, 0.04, 0.08, 1, 3])
    assert video.duration == pytest.approx(3.04)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {"movflags": "faststart"}), ("b.mp4", {}), ("c.mkv", {}), ("d.avi", {})],
)
@pytest.mark.parametrize("kept", [0.5, 0.9])
def test_a_truncated_video_never_passes_as_whole(tmp_path, name, options, kept):
    file = write_video(tmp_path / name, panning(1, 250), options=options)
    assert len(list(Video(file))) == 250
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(BadInputError, match="damaged"):
        list(Video(file))


def test_a_video_with_a_hole_in_it_is_refused(tmp_path):
    data = bytearray(BIKES.read_bytes())
    data[100_000:300_000] = bytes(200_000)
    (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(BadInputError, match="damaged"):
        list(Video(tmp_path / "a.mp4"))


def test_sound_alone_is_refused_as_such(tmp_path):
    with pytest.raises(BadInputError, match="sound but no picture"):
        list(Video(write_sound(tmp_path / "a.m4a")))


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_script_named_like_a_video_reads_no_other_file(tmp_path, script):
    write_video(tmp_path / "other.mp4", flat(64, 64))
    (tmp_path / "a.mp4").write_text(script)
    with pytest.raises(BadInputError, match="not a video"):
        list(Video(tmp_path / "a.mp4"))


def test_a_recording_may_begin_between_keyframes(tmp_path):
    file = write_video(tmp_path / "a.ts", panning(1, 150), gop_size=50)
    packets = file.stat().st_size // 188
    file.write_bytes(file.read_bytes()[188 * (packets // 20) :])
    assert len(list(Video(file))) == 100


def test_a_heic_photo_is_not_taken_for_a_video(tmp_path):
    file = write_video(tmp_path / "a.mp4", flat(64, 64), options={"brand": "heic"})
    with pytest.raises(BadInputError, match="HEIC"):
        list(Video(file))
