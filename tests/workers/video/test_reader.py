from fractions import Fraction

import av
import numpy as np
import pytest
from av.codec.context import Flags

from schemas.errors import BadInputError
from tests.media import BIKES, panning, remux, scene, write_sound, write_video
from workers.video.probe import probe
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


@pytest.mark.parametrize(
    ("transfer", "code", "seen"),
    [
        pytest.param(16, 97, 99, id="PQ"),  # ITU-R BT.2408: an 18% grey card is at 38%
        pytest.param(18, 97, 99, id="HLG"),
        pytest.param(16, 148, 224, id="PQ white"),
        pytest.param(18, 191, 224, id="HLG white"),
    ],
)
def test_hdr_greys_are_brought_to_their_place_in_sdr(tmp_path, transfer, code, seen):
    grey = np.full((64, 64, 3), code, np.uint8)
    file = write_video(tmp_path / "a.mp4", [grey] * 2, colorspace=9, color_trc=transfer)
    assert first_picture(file).mean() == pytest.approx(seen, abs=5)


def test_the_containers_colour_tags_override_the_codecs(tmp_path):
    hdr = {"colorspace": 9, "color_trc": 16, "color_primaries": 9}
    file = write_video(tmp_path / "a.mp4", flat(64, 64), options={"movflags": "write_colr"}, **hdr)
    assert first_picture(file).mean(axis=(0, 1)) != pytest.approx(ORANGE, abs=30)
    sdr = b"nclx\0\6\0\6\0\6"
    file.write_bytes(file.read_bytes().replace(b"nclx\0\x09\0\x10\0\x09", sdr))
    assert first_picture(file).mean(axis=(0, 1)) == pytest.approx(ORANGE, abs=4)


@pytest.mark.parametrize(
    ("name", "codec", "layout", "behind"),
    [
        ("a.mov", "png", "rgba", 0),
        ("a.mov", "prores_ks", "yuva444p10le", 0),
        ("a.apng", "apng", "rgba", 255),
    ],
)
def test_transparency_shows_what_is_behind(tmp_path, name, codec, layout, behind):
    rgba = np.dstack([flat(64, 64)[0], np.full((64, 64), 64, np.uint8)])
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 25, width=64, height=64, pix_fmt=layout)
        for frame in [*(av.VideoFrame.from_ndarray(rgba, "rgba") for _ in range(2)), None]:
            container.mux(stream.encode(frame))
    seen = first_picture(tmp_path / name).mean(axis=(0, 1))
    assert seen == pytest.approx(np.array(ORANGE) / 4 + behind * 3 / 4, abs=4)


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_or_mirrored_video_is_upright(tmp_path, turns, is_mirrored):
    file = write_video(tmp_path / "a.mp4", [scene(1)] * 2)
    remux(file, tmp_path / "b.mp4", rotation=90 * turns, is_mirrored=is_mirrored)
    shown = np.rot90(scene(1), turns)[:, :: -1 if is_mirrored else 1]
    assert np.abs(first_picture(tmp_path / "b.mp4") - shown.astype(int)).mean() < 6


@pytest.mark.parametrize(("rotation", "shape"), [(0, (180, 320)), (90, (320, 180))])
def test_an_anamorphic_video_has_its_true_shape(tmp_path, rotation, shape):
    tags = {"sample_aspect_ratio": Fraction(2), "rotation": rotation}
    file = write_video(tmp_path / "a.mp4", flat(160, 180), **tags)
    assert first_picture(file).shape[:2] == shape


def test_an_interlaced_picture_is_not_combed(tmp_path):
    combed = np.zeros((96, 96, 3), np.uint8)
    combed[::2] = 200
    file = write_video(tmp_path / "a.mp4", [combed] * 2, flags=Flags.interlaced_dct)
    assert first_picture(file).std() < 5


def test_what_an_edit_list_trims_is_left_out(tmp_path):
    file = write_video(tmp_path / "a.mp4", [scene(1)] * 10 + [scene(2)] * 15)
    trimmed = remux(file, tmp_path / "b.mp4", shift=-0.4)
    assert np.abs(first_picture(trimmed) - scene(2).astype(int)).mean() < 6
    assert (len(list(Video(trimmed))), probe(trimmed)) == (15, pytest.approx(0.6))


@pytest.mark.parametrize("starts", [(0, 0), (0, 20_000), (20_000, 0)])
def test_joined_recordings_of_two_sizes_play_on_as_one(tmp_path, starts):
    file = tmp_path / "joined.ts"
    with file.open("wb") as joined:
        for start, width in zip(starts, (320, 160), strict=True):
            part = write_video(tmp_path / "a.mp4", [scene(1, width, width // 2)] * 50)
            joined.write(remux(part, tmp_path / "a.ts", shift=start).read_bytes())
    pictures = list(Video(file))
    assert [picture.time for picture in pictures] == pytest.approx(np.arange(100) / 25, abs=0.001)
    assert {picture.size for picture in pictures} == {(320, 160)}
    assert probe(file) == pytest.approx(4)


def test_reordered_frames_in_an_avi_are_evenly_spaced(tmp_path):
    pictures = Video(write_video(tmp_path / "a.avi", panning(1, 25), max_b_frames=2))
    assert [picture.time for picture in pictures] == pytest.approx(np.arange(25) / 25)


def test_times_follow_the_timestamps_from_zero(tmp_path):
    times = [10, 10.04, 10.08, 11, 13]
    video = Video(write_video(tmp_path / "a.mkv", panning(1, 5), times=times))
    assert [picture.time for picture in video] == pytest.approx([0, 0.04, 0.08, 1, 3])
    assert video.duration == pytest.approx(3.04)


def test_a_pause_among_reordered_frames_is_not_taken_for_a_join(tmp_path):
    times = [*np.arange(8) / 25, *(5 + np.arange(8) / 25)]
    file = write_video(tmp_path / "a.mp4", panning(1, 16), times=times, max_b_frames=2)
    assert [picture.time for picture in Video(file)] == pytest.approx(times)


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


def test_a_movie_that_refers_to_another_file_does_not_read_it(tmp_path):
    data = write_video(tmp_path / "other.mov", flat(64, 64)).read_bytes()
    path = b"disk:" + bytes(tmp_path / "other.mov")[1:].replace(b"/", b":")
    path += bytes(len(path) % 2)
    # A Macintosh alias: the volume, the file's name, one level up and down, and the whole path.
    alias = bytes(10) + b"\4disk".ljust(40, b"\0") + b"\x09other.mov".ljust(80, b"\0")
    alias += b"\0\1\0\1" + bytes(16) + b"\0\2" + len(path).to_bytes(2) + path + b"\xff\xff\0\0"
    entry = (12 + len(alias)).to_bytes(4) + b"alis" + bytes(4) + alias
    movie = bytearray(data.replace(b"\0\0\0\x0curl \0\0\0\1", entry))
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        at = movie.rindex(box) - 4
        movie[at : at + 4] = (int.from_bytes(movie[at : at + 4]) + len(alias)).to_bytes(4)
    (tmp_path / "a.mov").write_bytes(movie)

    with av.open(str(tmp_path / "a.mov"), container_options={"enable_drefs": "1"}) as trusting:
        assert len(list(trusting.decode(video=0))) == 3
    with pytest.raises(BadInputError, match="no picture"):
        list(Video(tmp_path / "a.mov"))


def test_a_recording_may_begin_between_keyframes(tmp_path):
    file = write_video(tmp_path / "a.ts", panning(1, 150), gop_size=50)
    packets = file.stat().st_size // 188
    file.write_bytes(file.read_bytes()[188 * (packets // 20) :])
    assert len(list(Video(file))) == 100


def test_a_heic_photo_is_not_taken_for_a_video(tmp_path):
    file = write_video(tmp_path / "a.mp4", flat(64, 64), options={"brand": "heic"})
    with pytest.raises(BadInputError, match="HEIC"):
        list(Video(file))
