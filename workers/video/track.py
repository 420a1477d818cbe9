"""The packets of a file's picture, checked as they are read: within the limits, and all there."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from pathlib import Path
from typing import Any, Self

import av
from av.packet import Packet

from schemas.errors import BadInputError
from workers.video import limits
from workers.video.clock import Clock
from workers.video.container import main_picture, open_media
from workers.video.errors import IncompleteError, raise_if_machine_fault
from workers.video.framing import read_ending

_USUAL_FRAME_RATE = 25
_END_TOLERANCE_SECONDS = 0.5
# These state no length, and their clock may jump either way, so FFmpeg's guess can be far out.
_BROADCAST_FORMATS = ("mpegts", "mpeg", "mpegvideo")
_LONGEST_BROADCAST_GAP = 10


class Track:
    """Read `packets` to the end. Then the file is known to be whole, and `duration` is known."""

    def __init__(self, file: Path) -> None:
        self._ending = read_ending(file)
        self._container = open_media(file)
        self.format = self._container.format.name
        self._is_broadcast = self.format in _BROADCAST_FORMATS
        try:
            self.stream = main_picture(self._container)
        except BadInputError:
            if self._ending.is_media:
                self._ending.check_filled()  # the picture may be yet to come
            raise
        self.pixel_shape = self.stream.sample_aspect_ratio or Fraction(1)
        # Taken now, as decoding replaces the container's tags with the codec's.
        tags = self.stream.colorspace, self.stream.color_trc
        self.colour_tags = None if self._is_broadcast else tags
        self._tick = (self.stream.time_base or Fraction(0)).as_integer_ratio()
        self._usual_seconds = float(1 / (self.stream.guessed_rate or _USUAL_FRAME_RATE))
        self._read_until = 0.0  # by any stream, on the file's own clock
        self._meant_zeros = 0
        self.duration = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._container.close()

    def new_clock(self) -> Clock:
        return Clock(_LONGEST_BROADCAST_GAP if self._is_broadcast else inf)

    def seconds(self, ticks: int) -> float:
        return ticks * self._tick[0] / self._tick[1]

    def frame_seconds(self, ticks: int | None) -> float:
        return self.seconds(max(ticks or 0, 0)) or self._usual_seconds

    def packets(self) -> Iterator["Packet[Any]"]:
        self._check_declared()
        clock, start, end, count = self.new_clock(), inf, -inf, 0
        for packet in self._demuxed():
            if packet.stream is not self.stream:
                continue
            length = self.frame_seconds(packet.duration)
            if packet.dts is not None:  # the order of decoding is the one that only goes forward
                clock.follow(self.seconds(packet.dts), length)
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is None:
                self.duration += length
            elif not packet.is_discard:  # as an edit list marks what it trims
                time = self.seconds(stamp) + clock.shift
                start, end = min(start, time), max(end, time + length)
                self.duration = end - start
            count += 1
            limits.check_duration(self.duration - length)
            limits.check_frame_count(count)
            if start < inf:
                limits.check_frame_rate(count, self.duration)
            yield packet
        self._check_whole(count)

    def _demuxed(self) -> Iterator["Packet[Any]"]:
        is_cut, zeros = False, self._ending.zeros
        tick = {stream.index: float(stream.time_base or 0) for stream in self._container.streams}
        try:
            for packet in self._container.demux():
                if packet.pts is not None and not packet.is_corrupt:
                    end = (packet.pts + (packet.duration or 0)) * tick[packet.stream_index]
                    self._read_until = max(self._read_until, end)
                if packet.size:  # an empty one repeats the last frame
                    is_cut = packet.is_corrupt
                    self._meant_zeros += _meant_zeros(packet, zeros)
                    yield packet
        except av.FFmpegError as error:
            raise_if_machine_fault(error)
            raise IncompleteError(f"it cannot be read past {self.duration:.0f} s") from error
        if is_cut:
            raise IncompleteError("it is cut short")

    def _check_declared(self) -> None:
        if not self.stream.width and self.format not in (*_BROADCAST_FORMATS, "flv"):
            self._ending.check_filled()
            raise BadInputError(limits.FRAMES_TOO_LARGE)  # the decoder has wiped the header's size
        limits.check_frame_size(self.stream.width, self.stream.height)
        if (layout := self.stream.format) and not self.stream.codec_context.codec.intra_only:
            pixels = self.stream.width * self.stream.height
            limits.check_reference_size(pixels * layout.padded_bits_per_pixel // 8)
        limits.check_pixel_shape(self.pixel_shape)
        limits.check_duration(self._declared_seconds())
        limits.check_frame_count(len(self.stream.index_entries))

    def _check_whole(self, frames: int) -> None:
        self._ending.check_filled(self._meant_zeros)
        if not frames:
            raise IncompleteError("no picture in it can be read")
        declared = self._declared_seconds()
        if max(self._read_until, self.duration) < declared - _END_TOLERANCE_SECONDS:
            raise IncompleteError(
                f"it should last {declared:.1f} s but ends after {self.duration:.1f} s"
            )

    def _declared_seconds(self) -> float:
        if self.format == "avi":
            return self.seconds(self.stream.frames)  # FFmpeg's shrinks with the file
        return 0 if self._is_broadcast else (self._container.duration or 0) / av.time_base


def _meant_zeros(packet: "Packet[Any]", zeros: range) -> int:
    """How many of the zeros that end the file are this packet's silence or black."""
    if packet.pos is None or packet.pos + packet.size <= zeros.start:
        return 0
    codec = packet.stream.codec_context.name if packet.stream.codec_context else ""
    is_padded = packet.stream.type != "video" and packet.pos < zeros.start
    if is_padded or codec.startswith(("pcm_", "rawvideo")):
        return min(packet.size, packet.pos + packet.size - zeros.start)
    return 0
