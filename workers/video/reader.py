"""Decoding a video into pictures with the right times, shape and colours."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from av.video.stream import VideoStream

from schemas.errors import BadInputError
from workers.video.colours import ColourSystem, Matrix, Transfer
from workers.video.container import main_picture, open_media
from workers.video.limits import check_duration, check_pixels
from workers.video.picture import Picture
from workers.video.resizing import Size

# The code points of ITU-T H.273.
_MATRICES = {1: Matrix.BT709, 5: Matrix.BT601, 6: Matrix.BT601, 9: Matrix.BT2020, 10: Matrix.BT2020}
_TRANSFERS = {16: Transfer.PQ, 18: Transfer.HLG}

_USUAL_FRAME_SECONDS = 1 / 25
_END_TOLERANCE_SECONDS = 0.5
_MOST_DAMAGE = 0.02  # the share of frames that may be broken, as by a glitch in a broadcast


class Video:
    """Iterate once for the pictures, which start at time 0. Then `duration` is known."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._reformatter = VideoReformatter()
        self._damaged_frames = 0
        self._read_until = 0.0  # by any stream, on the file's own clock
        self.duration = 0.0

    def __iter__(self) -> Iterator[Picture]:
        with open_media(self._file) as container:
            stream = main_picture(container)
            check_pixels(stream.width, stream.height)
            check_duration((container.duration or 0) / av.time_base)
            size, count = None, 0
            for time, frame in self._timed(container, stream):
                # The coded size may change in mid-stream, but the screen does not.
                size = size or _displayed_size(frame, stream)
                count += 1
                yield self._picture(time, frame, size)
            self._check_whole(container, count)

    def _timed(
        self, container: InputContainer, stream: VideoStream
    ) -> Iterator[tuple[float, VideoFrame]]:
        usual = float(1 / stream.guessed_rate) if stream.guessed_rate else _USUAL_FRAME_SECONDS
        origin, previous = None, -1.0
        for frame in self._decoded(container, stream):
            frame.time_base = stream.time_base or frame.time_base  # drained frames come without
            if frame.pts is None:
                time = self.duration
            elif origin is None or frame.time - origin < previous - 1:
                # The clock starts anywhere, and starts again where two recordings were joined.
                origin, time = frame.time - self.duration, self.duration
            else:
                time = frame.time - origin
            time = previous = max(time, previous + 0.001)
            length = float(frame.duration * stream.time_base) if stream.time_base else 0
            self.duration = time + (length or usual)
            check_duration(time)
            yield time, frame

    def _decoded(self, container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
        stream.thread_type = "AUTO"
        try:
            for packet in chain(self._packets(container, stream), [None]):  # None drains it
                try:
                    for frame in stream.decode(packet):
                        self._damaged_frames += frame.is_corrupt
                        yield frame
                except av.InvalidDataError:
                    # A recording may well begin between two keyframes.
                    self._damaged_frames += self.duration > 0
        except av.FFmpegError as error:
            raise _damaged(f"it cannot be read past {self.duration:.0f} s") from error

    def _packets(self, container: InputContainer, stream: VideoStream) -> Iterator["Packet[Any]"]:
        for packet in container.demux():
            if packet.pts is not None and not packet.is_corrupt:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                self._read_until = max(self._read_until, float(end))
            if packet.stream is stream and packet.size:  # an empty one repeats the last frame
                yield packet

    def _check_whole(self, container: InputContainer, frames: int) -> None:
        """A truncated or damaged file often decodes without any error."""
        if not frames:
            raise _damaged("no picture in it can be read")
        stream = main_picture(container)
        declared = (container.duration or 0) / av.time_base
        if container.format.name == "avi" and stream.time_base:
            declared = float(stream.frames * stream.time_base)  # FFmpeg's shrinks with the file
        if max(self._read_until, self.duration) < declared - _END_TOLERANCE_SECONDS:
            raise _damaged(f"it should last {declared:.1f} s but ends after {self.duration:.1f} s")
        if self._damaged_frames > max(_MOST_DAMAGE * frames, 1):
            raise _damaged(f"{self._damaged_frames} of its frames are broken")

    def _picture(self, time: float, frame: VideoFrame, size: Size) -> Picture:
        is_hd = frame.width >= 1280 or frame.height > 576
        matrix = _MATRICES.get(frame.colorspace, Matrix.BT709 if is_hd else Matrix.BT601)
        transfer = _TRANSFERS.get(frame.color_trc, Transfer.SDR)
        turns = _quarter_turns(frame)
        if frame.format.is_rgb or frame.format.has_palette:
            rgb = np.rot90(frame.to_ndarray(format="rgb24"), turns)
            upright = Picture.from_rgb(np.ascontiguousarray(rgb))
            return Picture(time, upright.planes, size, upright.colours)
        if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
            frame = self._reformatter.reformat(
                frame,
                format="yuv420p",
                src_color_range=ColorRange(frame.color_range),
                dst_color_range=ColorRange.MPEG,
            )
        planes = tuple(
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        )
        return Picture(time, planes, size, ColourSystem(matrix, transfer), turns)


def _quarter_turns(frame: VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _displayed_size(frame: VideoFrame, stream: VideoStream) -> Size:
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    return (frame.height, width) if _quarter_turns(frame) % 2 else (width, frame.height)


def _damaged(symptom: str) -> BadInputError:
    return BadInputError(
        f"The video is damaged or incomplete: {symptom}. Copy or download it again."
    )
