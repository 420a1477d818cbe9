import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from schemas.errors import BadInputError
from tests.media import scene, write_video
from workers.video import limits
from workers.video.probe import probe

TINY = np.zeros((16, 16, 3), np.uint8)

# Threads reserve address space, so one core makes the cap mean the same on every machine.
CAPPED_DECODE = """
import os, resource, sys
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from pathlib import Path
from workers.video.decode import decode
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + int(sys.argv[2]) * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
try:
    decode(Path(sys.argv[1]), lambda span: None)
except Exception as error:
    print(repr(error))
"""


def refusal(file, megabytes=800):
    command = [sys.executable, "-c", CAPPED_DECODE, file, str(megabytes)]
    root = Path(__file__).parents[3]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout


def write_blank(file, width, height, layout="yuv420p", codec="libx264"):
    with av.open(str(file), "w") as container:
        stream = container.add_stream(codec, 25, width=width, height=height, pix_fmt=layout)
        stream.options = {"preset": "ultrafast", "threads": "1"}
        frame = av.VideoFrame(width, height, layout)
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        container.mux([*stream.encode(frame), *stream.encode()])
    return file


def too_heavy(folder):
    with (folder / "a.mp4").open("wb") as file:
        file.truncate(limits.MAX_GIGABYTES * 10**9 + 1)  # sparse
    return folder / "a.mp4"


def too_long(folder):
    return write_video(folder / "a.mkv", [TINY] * 2, times=[0, 5 * 3600])


def too_long_without_saying(folder):
    return write_video(folder / "a.mkv", [TINY] * 2, times=[0, 5 * 3600], options={"live": "1"})


def too_fast(folder):
    return write_video(folder / "a.mp4", [TINY] * 1500, rate=10_000)


def stretched(folder):
    return write_video(
        folder / "a.mp4", [scene(1, 256, 256)] * 2, sample_aspect_ratio=Fraction(200)
    )


def declares_millions_of_frames(folder):
    file = write_video(folder / "a.mov", [TINY], codec="png", pix_fmt="rgb24")
    data = bytearray(file.read_bytes())
    for box, offset in {b"stsz": 12, b"stts": 12, b"stsc": 16}.items():
        at = data.index(box) + offset
        data[at : at + 4] = (80_000_000).to_bytes(4)
    file.write_bytes(data)
    return file


def huge_frames(folder):
    return write_blank(folder / "a.mp4", 8000, 5000)


def huge_frames_that_the_decoder_forgets(folder):
    return write_blank(folder / "a.avi", 8000, 5000, "yuvj420p", "mjpeg")


def deep_frames(folder):
    return write_blank(folder / "a.mp4", 6000, 4200, "yuv444p10le")


def grows_huge(folder):
    small = write_video(folder / "a.ts", [TINY] * 200).read_bytes()
    huge = write_blank(folder / "b.ts", 8000, 5000).read_bytes()
    (folder / "a.ts").write_bytes(small + huge * 20)
    return folder / "a.ts"


def huge_still(folder):
    Image.new("1", (12_000, 12_000)).save(folder / "a.png")
    return folder / "a.png"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (too_heavy, "larger than 20 GB"),
        (too_long, "longer than 4 hours"),
        (too_long_without_saying, "longer than 4 hours"),
        (too_fast, "500 frames a second"),
        (stretched, "aspect ratio is 200:1"),
        (declares_millions_of_frames, "1,000,000 frames"),
        (huge_frames, "36 megapixels"),
        (huge_frames_that_the_decoder_forgets, "36 megapixels"),
        (deep_frames, "144 MB"),
        (grows_huge, "36 megapixels"),
        (huge_still, "120 megapixels"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_little_memory_and_time(tmp_path, make, reason):
    said = refusal(make(tmp_path))
    assert said.startswith("BadInputError")
    assert reason in said


def test_frames_are_counted_where_nothing_declares_them(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 20)
    assert probe(write_video(tmp_path / "a.ts", [TINY] * 20)) == pytest.approx(0.8)
    with pytest.raises(BadInputError, match="more than 20 frames"):
        probe(write_video(tmp_path / "a.ts", [TINY] * 21))


def test_a_lack_of_memory_is_not_blamed_on_the_file(tmp_path):
    file = write_blank(tmp_path / "a.mp4", 7680, 4320)
    assert refusal(file) == ""
    for megabytes in (20, 50, 80):
        assert re.match(r"\w*MemoryError|BlockingIOError", refusal(file, megabytes))  # or no thread
