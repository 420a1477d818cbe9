"""Videos and pictures whose content is known."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from matinee.service.demo import footage_folder

BUNNY = footage_folder() / "bigbuckbunny.mp4"
BIKES = footage_folder() / "bikes.mp4"
CARPHONE = footage_folder() / "carphone_pristine.mp4"

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/data")


def scene(seed, width=320, height=180):
    """A textured picture that looks like no other seed's."""
    random = np.random.default_rng(seed)
    layers = [
        weight * cv2.resize(random.uniform(-1, 1, (cells, 2 * cells, 3)), (width, height))
        for cells, weight in ((3, 70), (12, 40), (48, 30))
    ]
    return np.clip(random.uniform(90, 170, 3) + sum(layers), 30, 255).astype(np.uint8)


def panning(seed, count, step=2, width=320, height=180):
    """The frames of a camera that turns right by `step` pixels a frame."""
    wide = scene(seed, width + step * count, height)
    return [wide[:, step * number : step * number + width] for number in range(count)]


def write_video(path, frames, rate=25, *, times=None, codec="libx264", options=None, **tags):
    """`tags` are set on the encoder; `rotation`, in degrees anticlockwise, on the stream."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate)
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000 if times else rate)
        if codec == "libx264":
            stream.options = {"preset": "ultrafast", "crf": "16"}
        if "rotation" in tags:
            stream.set_display_rotation(tags.pop("rotation"))
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        matrix = "ITU709" if tags.get("colorspace") == 1 or stream.width >= 1280 else "ITU601"
        for number, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24").reformat(
                format=stream.pix_fmt,
                dst_colorspace=matrix,
                dst_color_range="JPEG" if tags.get("color_range") == 2 else "MPEG",
            )
            frame.pts = round(1000 * times[number]) if times else number
            frame.time_base = stream.codec_context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_sound(path, seconds=1):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", 44100, layout="mono")
        tone = np.sin(np.arange(44100 * seconds) / 10, dtype=np.float32)[None]
        frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        frame.rate, frame.pts = 44100, 0
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


def write_still(path, rgb):
    cv2.imwrite(str(path), rgb[..., ::-1])
    return path


def remux(source, target, *, shift=0, rotation=0, is_mirrored=False):
    """The same packets, `shift` seconds later, to be turned anticlockwise and then mirrored."""
    with av.open(str(source)) as read, av.open(str(target), "w") as written:
        copy = written.add_stream_from_template(read.streams.video[0])
        copy.set_display_rotation(rotation, hflip=is_mirrored)
        for packet in read.demux(video=0):
            if packet.size:
                packet.pts += round(shift / packet.time_base)
                packet.dts += round(shift / packet.time_base)
                packet.stream = copy
                written.mux(packet)
    return target
