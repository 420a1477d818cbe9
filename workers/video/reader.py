"""Decoding a video into pictures with the right times, shape and colours."""

import errno
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from schemas.errors import BadInputError
from workers.video.container import DECODER_OPTIONS
from workers.video.errors import check_memory, raise_if_machine_fault
from workers.video.limits import FRAMES_TOO_LARGE, check_duration, check_frame_size
from workers.video.picture import Picture
from workers.video.screen import Screen
from workers.video.track import Track

_FRAMES_AHEAD = 8  # each on a thread. With fewer, cores stand idle while shots are sought
_LARGE_FRAME_PIXELS = 4096 * 2304  # past this, that many would fill the memory
_MOST_DAMAGE = 0.02  # the share of frames that may be broken, as by a glitch in a broadcast


class Video:
    """Iterate once for the pictures, which start at time 0. Then `duration` is known."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._damaged_frames = 0
        self.duration = 0.0

    def __iter__(self) -> Iterator[Picture]:
        with Track(self._file) as track:
            screen, count = None, 0
            for time, frame in self._timed(track):
                screen = screen or Screen(track, frame)
                count += 1
                yield screen.show(frame, time)
        if self._damaged_frames or not count:
            check_memory()
        if not count:
            raise _damaged("no picture in it can be read")
        if self._damaged_frames > max(_MOST_DAMAGE * count, 1):
            raise _damaged(f"{self._damaged_frames} of its frames are broken")

    def _timed(self, track: Track) -> Iterator[tuple[float, VideoFrame]]:
        clock, origin, previous = track.new_clock(), None, -1.0
        for frame in self._decoded(track):
            length = track.frame_seconds(frame.duration)
            # AVI stores only the order of decoding, and FFmpeg's guess at the other jitters.
            stamp = frame.dts if track.format == "avi" else frame.pts
            if stamp is None:
                time = self.duration
            else:
                time = clock.follow(track.seconds(stamp), length)
                origin = time - self.duration if origin is None else origin
                time -= origin
            time = previous = max(time, previous + 0.001)
            self.duration = time + length
            check_duration(time)
            yield time, frame

    def _decoded(self, track: Track) -> Iterator[VideoFrame]:
        decoder = track.stream.codec_context
        decoder.options = dict(DECODER_OPTIONS)
        decoder.thread_type = "AUTO"
        is_large = decoder.width * decoder.height > _LARGE_FRAME_PIXELS
        decoder.thread_count = 2 if is_large else _FRAMES_AHEAD
        for packet in chain(track.packets(), [None]):  # None drains it
            try:
                frames = _decode_within_limit(track.stream, packet)
            except av.InvalidDataError:
                check_memory()
                # A recording may well begin between two keyframes.
                self._damaged_frames += self.duration > 0
            except av.FFmpegError as error:
                raise_if_machine_fault(error)
                raise _damaged(f"it cannot be read past {self.duration:.0f} s") from error
            else:
                self._damaged_frames += sum(frame.is_corrupt for frame in frames)
                yield from frames


def _decode_within_limit(stream: VideoStream, packet: "Packet[Any] | None") -> list[VideoFrame]:
    """A decoder never says that a frame is too large, but takes on its size, or has none."""
    had_size = stream.width > 0
    try:
        return stream.decode(packet)
    except av.FFmpegError as error:
        if error.errno == errno.ERANGE:  # as AV1's does say
            raise BadInputError(FRAMES_TOO_LARGE) from error
        raise
    finally:
        check_frame_size(stream.width, stream.height)
        if had_size and not stream.width:
            check_memory()
            raise BadInputError(FRAMES_TOO_LARGE)


def _damaged(symptom: str) -> BadInputError:
    return BadInputError(
        f"The video is damaged or incomplete: {symptom}. Copy or download it again."
    )
