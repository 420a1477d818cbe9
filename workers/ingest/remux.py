"""Joining a site's separate picture and sound, without needing an ffmpeg program."""

import heapq
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
from av.packet import Packet
from av.stream import Stream

from schemas.errors import BadInputError, PassingError
from workers.video.container import main_picture, open_media
from workers.video.errors import IncompleteError, raise_if_machine_fault
from workers.video.probe import probe

# With no random id in it, two downloads of one video are the same bytes, and so one trailer.
_REPEATABLE = {"fflags": "+bitexact"}


def remux(picture: Path, sound: Path, target: Path) -> Path:
    try:
        probe(picture)  # once it is joined, a part that was cut short looks whole
        _join(picture, sound, target)
    except IncompleteError as error:
        raise PassingError("The site's picture or sound arrived cut short. Retry later.") from error
    except av.FFmpegError as error:
        raise_if_machine_fault(error)
        raise BadInputError(
            "The site's picture and sound are damaged. Find another copy."
        ) from error
    return target


def _join(picture: Path, sound: Path, target: Path) -> None:
    with ExitStack() as stack:
        sources = [stack.enter_context(open_media(part)) for part in (picture, sound)]
        joined = stack.enter_context(
            av.open(f"file:{target}", "w", "matroska", container_options=_REPEATABLE)
        )
        streams = [main_picture(sources[0]), *sources[1].streams.audio[:1]]
        copies: dict[Stream, Any] = {
            stream: joined.add_stream_from_template(stream, opaque=True) for stream in streams
        }
        tracks = [
            (packet for packet in source.demux(stream) if packet.size)
            for source, stream in zip(sources, streams, strict=False)
        ]
        for packet in heapq.merge(*tracks, key=_time):
            packet.stream = copies[packet.stream]
            joined.mux(packet)


def _time(packet: "Packet[Any]") -> float:
    return float((packet.dts or 0) * packet.time_base)
