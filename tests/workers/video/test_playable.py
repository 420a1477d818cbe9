from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from schemas.errors import BadInputError
from tests.media import SHARED, needs_shared, panning, remux, scene, write_still, write_video
from workers.video.playable import type_as_is, write_copy
from workers.video.reader import Video

FRAMES = panning(1, 10, step=8)
RATE = 48_000
BEEP_AT = 0.6  # seconds after the first picture


def with_beep(path, picture="libx264", sound="aac", *, layout="stereo", start=0, sound_start=0):
    with av.open(str(path), "w") as container:
        video = container.add_stream(picture, 25, width=320, height=180)
        audio = container.add_stream(sound, RATE, layout=layout)
        for number, rgb in enumerate(panning(1, 25)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = round(25 * start) + number
            container.mux(video.encode(frame))
        times = np.arange(round(RATE * sound_start), round(RATE * (start + 1))) / RATE
        beep = (np.sin(3000 * times) * (times >= start + BEEP_AT) / 2).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(np.tile(beep, (audio.channels, 1)), "fltp", layout)
        frame.rate, frame.pts, frame.time_base = RATE, round(RATE * sound_start), Fraction(1, RATE)
        container.mux([*audio.encode(frame), *audio.encode(), *video.encode()])
    return path


def beep_time(file):
    with av.open(str(file)) as container:
        for frame in container.decode(audio=0):
            if (loud := np.flatnonzero(abs(frame.to_ndarray()[0]) > 0.1)).size:
                return frame.time + loud[0] / frame.rate
    return None


def coded(file):
    with av.open(str(file)) as container:
        return [bytes(packet) for packet in container.demux(video=0)]


def glimpse(picture):
    return cv2.resize(picture.rgb(picture.size), (32, 32), None, 0, 0, cv2.INTER_AREA).astype(int)


def copy_of(source, folder):
    """Checks that it is safe, starts at once, and shows what the analysis saw when it saw it."""
    assert type_as_is(source) is None
    copy = folder / "copy"
    assert write_copy(source, copy) == "video/mp4"
    assert type_as_is(copy) == "video/mp4"
    assert 0 < copy.read_bytes().find(b"moov") < copy.read_bytes().find(b"mdat")
    seen, shown = Video(source), Video(copy)
    for ours, theirs in zip(seen, shown, strict=True):
        assert theirs.time == pytest.approx(ours.time, abs=0.002)
        assert theirs.fit(32) == ours.fit(32)
        assert abs(glimpse(theirs) - glimpse(ours)).mean() < 4
    assert shown.duration == pytest.approx(seen.duration, abs=0.05)
    with av.open(str(copy)) as container:
        assert next(container.decode(video=0)).time == pytest.approx(0, abs=0.002)
    return copy


def test_an_ordinary_mp4_will_do_as_it_is(tmp_path):
    assert type_as_is(with_beep(tmp_path / "plain.mp4")) == "video/mp4"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hdr.mp4", {"pix_fmt": "yuv420p10le", "colorspace": 9, "color_trc": 16}),
        ("hlg-in-8-bits.mp4", {"colorspace": 9, "color_trc": 18}),
        ("anamorphic.mp4", {"sample_aspect_ratio": Fraction(2)}),
        ("turned.mov", {"codec": "prores_ks", "pix_fmt": "yuv422p10le", "rotation": 90}),
        ("turned-h264.mov", {"rotation": 90}),
        ("full-range.mp4", {"color_range": 2}),
        ("uneven.webm", {"codec": "libvpx", "times": [0, 0.04, 0.1, 0.9, *range(1, 7)]}),
        ("fragments.mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("moving.gif", {"codec": "gif", "pix_fmt": "rgb8"}),
    ],
)
def test_a_copy_shows_the_picture_that_was_analysed(tmp_path, name, options):
    copy_of(write_video(tmp_path / name, FRAMES, **options), tmp_path)


def test_a_mirror_is_applied_and_a_late_start_is_taken_out(tmp_path):
    plain = write_video(tmp_path / "plain.mp4", FRAMES)
    copy_of(remux(plain, tmp_path / "mirrored.mp4", is_mirrored=True), tmp_path)
    assert coded(copy_of(remux(plain, tmp_path / "late.mp4", shift=3), tmp_path)) == coded(plain)


@pytest.mark.parametrize(
    ("name", "options", "is_remuxed"),
    [
        ("surround.mkv", {"sound": "ac3", "layout": "5.1"}, True),
        ("sound-first.mkv", {"start": 1, "sound_start": 0.2}, True),
        ("sound-late.mov", {"sound": "pcm_s16le", "sound_start": 0.4}, True),
        ("old.avi", {"picture": "mpeg4", "sound": "pcm_s16le", "layout": "mono"}, False),
        ("broadcast.ts", {"start": 5, "sound_start": 4.5}, False),
        ("dvd.mpg", {"picture": "mpeg2video", "sound": "mp2"}, False),
    ],
)
def test_the_sound_stays_in_step(tmp_path, name, options, is_remuxed):
    source = with_beep(tmp_path / name, **options)
    copy = copy_of(source, tmp_path)
    assert beep_time(copy) == pytest.approx(BEEP_AT, abs=0.03)
    assert (coded(copy) == coded(source)) == is_remuxed


@pytest.mark.parametrize(("size", "fitted"), [((900, 1200), (720, 960)), ((321, 241), (320, 240))])
def test_a_copy_is_within_720p_and_has_even_sides(tmp_path, size, fitted):
    source = write_video(tmp_path / "a.mkv", [scene(1, *size)], codec="ffv1", pix_fmt="yuv444p")
    assert next(iter(Video(copy_of(source, tmp_path)))).size == fitted


def test_a_still_is_kept_if_plain_and_otherwise_made_an_upright_jpeg(tmp_path):
    assert type_as_is(write_still(tmp_path / "a.png", scene(1))) == "image/png"
    assert type_as_is(write_still(tmp_path / "a.tif", scene(1))) is None
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(scene(1)).save(turned := tmp_path / "turned.jpg", exif=exif)
    assert type_as_is(turned) is None
    assert write_copy(turned, tmp_path / "copy") == "image/jpeg"
    shown = np.asarray(Image.open(tmp_path / "copy"), int)
    assert abs(shown - np.rot90(scene(1), -1)).mean() < 8


def test_what_is_not_media_is_named_as_such(tmp_path):
    (file := tmp_path / "page.mp4").write_text("<html>Not found</html>")
    with pytest.raises(BadInputError, match="not a video"):
        type_as_is(file)


@needs_shared
@pytest.mark.parametrize(
    "name", ["iphone_rotated.mov", "mpeg1_anamorphic.mpg", "prores_one_frame.mov"]
)
def test_real_files(tmp_path, name):
    copy_of(SHARED / "formats" / name, tmp_path)
