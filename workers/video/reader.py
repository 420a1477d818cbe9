"""Decoding a video into pictures with the right times, shape and colours."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from av.video.stream import VideoStream

from schemas.errors import BadInputError
from workers.video.colours import ColourSystem, Matrix, Transfer
from workers.video.errors import raise_if_machine_fault
from workers.video.limits import check_duration
from workers.video.picture import Picture
from workers.video.resizing import Size
from workers.video.track import Track

# The code points of ITU-T H.273.
_MATRICES = {1: Matrix.BT709, 5: Matrix.BT601, 6: Matrix.BT601, 9: Matrix.BT2020, 10: Matrix.BT2020}
_TRANSFERS = {16: Transfer.PQ, 18: Transfer.HLG}

_MOST_DAMAGE = 0.02  # the share of frames that may be broken, as by a glitch in a broadcast


class Video:
    """Iterate once for the pictures, which start at time 0. Then `duration` is known."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._reformatter = VideoReformatter()
        self._damaged_frames = 0
        self.duration = 0.0

    def __iter__(self) -> Iterator[Picture]:
        with Track(self._file) as track:
            size, count = None, 0
            for time, frame in self._timed(track):
                # The coded size may change in mid-stream, but the screen does not.
                size = size or _displayed_size(frame, track.stream)
                count += 1
                yield self._picture(time, frame, size)
        if not count:
            raise _damaged("no picture in it can be read")
        if self._damaged_frames > max(_MOST_DAMAGE * count, 1):
            raise _damaged(f"{self._damaged_frames} of its frames are broken")

    def _timed(self, track: Track) -> Iterator[tuple[float, VideoFrame]]:
        clock, origin, previous = track.new_clock(), None, -1.0
        for frame in self._decoded(track):
            length = track.frame_seconds(frame.duration)
            if frame.pts is None:
                time = self.duration
            else:
                time = clock.follow(frame.pts * track.tick, length)
                origin = time - self.duration if origin is None else origin
                time -= origin
            time = previous = max(time, previous + 0.001)
            self.duration = time + length
            check_duration(time)
            yield time, frame

    def _decoded(self, track: Track) -> Iterator[VideoFrame]:
        stream = track.stream
        stream.thread_type = "AUTO"
        for packet in chain(track.packets(), [None]):  # None drains it
            try:
                for frame in stream.decode(packet):
                    self._damaged_frames += frame.is_corrupt
                    yield frame
            except av.FFmpegError as error:
                raise_if_machine_fault(error)
                if not isinstance(error, av.InvalidDataError):
                    raise _damaged(f"it cannot be read past {self.duration:.0f} s") from error
                # A recording may well begin between two keyframes.
                self._damaged_frames += self.duration > 0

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
