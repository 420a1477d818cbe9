import errno

import av
import numpy as np
import pytest
from PIL import Image

from schemas.errors import BadInputError
from tests.media import BIKES, panning, scene, write_sound, write_still, write_video
from workers.video.errors import IncompleteError
from workers.video.probe import probe
from workers.video.reader import Video

VIDEOS = {
    "index_last.mp4": {},
    "index_first.mp4": {"options": {"movflags": "faststart"}},
    "fragments.mp4": {"options": {"movflags": "frag_keyframe+empty_moov+skip_trailer"}},
    "a.mov": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "options": {"movflags": "faststart"}},
    "a.mkv": {},
    "a.webm": {"codec": "libvpx"},
    "no_duration.webm": {"codec": "libvpx", "options": {"live": "1"}},
    "a.avi": {"codec": "mpeg4"},
    "a.ts": {},
    "a.m2ts": {},
    "a.mpg": {"codec": "mpeg2video"},
    "a.flv": {},
    "no_duration.flv": {"options": {"flvflags": "no_duration_filesize"}},
    "a.ogv": {"codec": "libvpx"},
    "a.wmv": {"codec": "wmv2"},
    "a.mxf": {"codec": "mpeg2video"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "a.apng": {"codec": "apng", "pix_fmt": "rgb24"},
}
PACKET_BYTES = {".ts": 188, ".m2ts": 192, ".mpg": 2048}  # a cut between two leaves no trace
SHARES_KEPT = [*np.linspace(0.1, 0.9, 9), 0.95, 0.97, 0.98, 0.99]


def unfinished_copies(file, *, reserved):
    whole = file.read_bytes()
    for share in SHARES_KEPT:
        kept = min(int(share * len(whole)), len(whole) - 600)
        kept -= kept % PACKET_BYTES.get(file.suffix, len(whole)) == 0
        file.write_bytes(whole[:kept].ljust(len(whole) if reserved else 0, b"\0"))
        yield file


@pytest.mark.parametrize("reserved", [False, True], ids=["cut", "blank end"])
@pytest.mark.parametrize("name", VIDEOS)
def test_an_unfinished_video_never_passes_as_whole(tmp_path, name, reserved):
    frames = panning(1, 50, width=160, height=96)
    file = write_video(tmp_path / name, frames, gop_size=10, **VIDEOS[name])
    assert (probe(file), len(list(Video(file)))) == (pytest.approx(2, abs=0.05), 50)
    for copy in unfinished_copies(file, reserved=reserved):
        with pytest.raises(IncompleteError):
            probe(copy)
        with pytest.raises(BadInputError, match="damaged or incomplete"):
            list(Video(copy))


def test_a_cut_between_two_packets_is_told_by_the_declared_length(tmp_path):
    file = write_video(tmp_path / "a.flv", panning(1, 50))
    with av.open(str(file)) as container:
        middle = list(container.demux())[25].pos
    file.write_bytes(file.read_bytes()[:middle])
    with pytest.raises(IncompleteError, match=r"should last 2\.0 s"):
        probe(file)


def test_an_index_without_its_data_is_incomplete(tmp_path):
    data = write_video(tmp_path / "a.mp4", panning(1, 5), **VIDEOS["index_first.mp4"]).read_bytes()
    (tmp_path / "a.mp4").write_bytes(data[: data.index(b"mdat") - 4].ljust(len(data), b"\0"))
    with pytest.raises(IncompleteError):
        probe(tmp_path / "a.mp4")


@pytest.mark.parametrize("reserved", [False, True], ids=["cut", "blank end"])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "gif", "tiff"])
def test_an_unfinished_image_never_passes_as_whole(tmp_path, suffix, reserved):
    file = tmp_path / f"a.{suffix}"
    Image.fromarray(scene(1)).save(file, compression="tiff_lzw")
    assert probe(file) == 0
    for copy in unfinished_copies(file, reserved=reserved):
        with pytest.raises(IncompleteError):
            probe(copy)


@pytest.mark.parametrize("content", [b"", bytes(5000)], ids=["empty", "blank"])
def test_a_copy_that_has_not_begun_is_incomplete(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(IncompleteError):
        probe(tmp_path / "a.mp4")


@pytest.mark.parametrize("extra", [bytes(5000), b"\r\n", b"Appended by a phone"])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.jpg", "a.png"])
def test_what_follows_a_whole_file_does_no_harm(tmp_path, name, extra):
    file = tmp_path / name
    if file.suffix in (".jpg", ".png"):
        write_still(file, scene(1))
    else:
        write_video(file, panning(1, 5))
    seconds = probe(file)
    file.write_bytes(file.read_bytes() + extra)
    assert probe(file) == seconds


def test_uncompressed_black_is_not_a_blank_end(tmp_path):
    black = np.zeros((64, 64, 3), np.uint8)
    tags = {"codec": "rawvideo", "pix_fmt": "rgb24", "options": {"movflags": "faststart"}}
    assert probe(write_video(tmp_path / "a.mov", [black] * 25, **tags)) == pytest.approx(1)
    assert probe(write_still(tmp_path / "a.bmp", black)) == 0


def test_what_will_never_be_a_video_is_not_called_incomplete(tmp_path):
    (tmp_path / "page.mp4").write_text("<html>Not found</html>")
    write_sound(tmp_path / "song.m4a")
    for name, reason in {"page.mp4": "not a video", "song.m4a": "sound but no picture"}.items():
        with pytest.raises(BadInputError, match=reason) as refusal:
            probe(tmp_path / name)
        assert refusal.type is BadInputError


@pytest.mark.parametrize(
    "fault",
    [av.error.MemoryError(errno.ENOMEM, "No memory"), av.error.OSError(errno.ENOSPC, "Disk full")],
)
@pytest.mark.parametrize("library", [av, Image])
def test_a_fault_of_the_machine_is_not_blamed_on_the_file(monkeypatch, library, fault):
    def fail(*arguments, **options):
        raise fault

    monkeypatch.setattr(library, "open", fail)
    with pytest.raises(type(fault)):
        probe(BIKES)
