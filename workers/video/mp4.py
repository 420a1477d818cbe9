"""Writing a video as H.264 and AAC, in an MP4 that starts at once and at its first picture."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from itertools import chain, pairwise
from math import inf
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.packet import Packet
from av.stream import Stream
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange

from workers.video import sound
from workers.video.clock import Clock
from workers.video.colours import ColourSystem, Matrix
from workers.video.container import open_media
from workers.video.picture import Picture
from workers.video.reader import Video
from workers.video.recolouring import Recolouring
from workers.video.resizing import Size, resize_quickly
from workers.video.track import Track

# The systems that every browser shows, with their code points in ITU-T H.273.
COLOUR_CODES = {ColourSystem(Matrix.BT709): 1, ColourSystem(Matrix.BT601): 6}

_BT709 = 1
_LONG_SIDE, _SHORT_SIDE = 1280, 720
_TICK = Fraction(1, 90_000)
# Without B-frames, a frame lasts until the next one even where the rate varies.
_ENCODING = {"preset": "veryfast", "crf": "23", "bf": "0", "g": "50"}
_SOUND_BITS = 128_000

Packets = Iterator["Packet[Any]"]


def write(
    file: Path, target: Path, origin: float, check: Callable[[], None], *, copy_picture: bool
) -> None:
    """`origin` is the time of the file's first picture, on its own clock."""
    with ExitStack() as stack:
        track, media = stack.enter_context(Track(file)), stack.enter_context(open_media(file))
        output = stack.enter_context(
            av.open(f"file:{target}", "w", "mp4", container_options={"movflags": "+faststart"})
        )
        picture = (
            _copied(track.stream, track.packets(), output, origin)
            if copy_picture
            else _encoded_picture(Video(file), track.frame_seconds(None), output)
        )
        heard = _sound(media, output, track.new_clock(), origin, may_copy=copy_picture)
        for packet in heapq.merge(picture, heard, key=_time):
            check()
            output.mux(packet)


def _time(packet: "Packet[Any]") -> float:
    return -inf if packet.dts is None else float(packet.dts * packet.time_base)


def _copied(
    stream: Stream, packets: Iterable["Packet[Any]"], output: OutputContainer, origin: float
) -> Packets:
    copy = output.add_stream_from_template(stream, opaque=True)

    def moved(packet: "Packet[Any]") -> "Packet[Any]":
        shift = round(origin / packet.time_base)
        packet.pts = None if packet.pts is None else packet.pts - shift
        packet.dts = None if packet.dts is None else packet.dts - shift
        packet.stream = copy
        return packet

    return (moved(packet) for packet in packets if packet.size)


def _sound(
    media: InputContainer, output: OutputContainer, clock: Clock, origin: float, *, may_copy: bool
) -> Packets:
    if (source := sound.main_sound(media)) is None:
        return iter(())
    if may_copy and sound.is_playable(source):
        return _copied(source, media.demux(source), output, origin)
    stream = output.add_stream("aac", sound.RATE, layout=sound.LAYOUT, bit_rate=_SOUND_BITS)
    frames = chain(sound.frames(media, source, clock, origin), [None])  # None drains it
    return (packet for frame in frames for packet in stream.encode(frame))


def _encoded_picture(video: Video, usual_seconds: float, output: OutputContainer) -> Packets:
    pictures = iter(video)
    first = next(pictures)
    size = _fitted(first.size)
    colours = first.colours if first.colours in COLOUR_CODES else ColourSystem(Matrix.BT709)
    rate = Fraction(1 / usual_seconds).limit_denominator(1001)
    stream = output.add_stream("libx264", min(rate, Fraction(60)), _ENCODING, time_base=_TICK)
    codec = stream.codec_context
    codec.width, codec.height, codec.time_base = *size, _TICK
    codec.colorspace, codec.color_range = COLOUR_CODES[colours], ColorRange.MPEG
    codec.color_primaries = codec.color_trc = _BT709

    def timed() -> Packets:
        recolour = Recolouring(colours)
        frames = (_frame(picture, size, recolour) for picture in chain([first], pictures))
        packets = (packet for frame in chain(frames, [None]) for packet in stream.encode(frame))
        for packet, following in pairwise(chain(packets, [None])):
            if packet is not None:
                end = round(video.duration / _TICK) if following is None else following.pts
                packet.duration = max((end or 0) - (packet.pts or 0), 1)
                yield packet

    return timed()


def _fitted(size: Size) -> Size:
    """Within 720p, either way up. H.264 needs even sides."""
    scale = min(1, _LONG_SIDE / max(size), _SHORT_SIDE / min(size))
    width, height = (max(2 * round(side * scale / 2), 2) for side in size)
    return width, height


def _frame(picture: Picture, size: Size, recolour: Recolouring) -> VideoFrame:
    planes = [np.rot90(plane, picture.quarter_turns) for plane in picture.planes]
    if picture.colours != recolour.target:
        planes = recolour([resize_quickly(plane, size) for plane in planes], picture.colours)
    half = size[0] // 2, size[1] // 2
    resized = [
        resize_quickly(*each).ravel() for each in zip(planes, (size, half, half), strict=True)
    ]
    frame = VideoFrame.from_ndarray(np.concatenate(resized).reshape(-1, size[0]), "yuv420p")
    frame.pts, frame.time_base = round(picture.time / _TICK), _TICK
    return frame
