"""Joining a site's separate picture and sound, without needing an ffmpeg program."""

import heapq
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
from av.packet import Packet
from av.stream import Stream

from schemas.errors import BadInputError
from workers.video.container import open_media


def remux(parts: Sequence[Path], target: Path) -> Path:
    try:
        with ExitStack() as stack:
            sources = [stack.enter_context(open_media(part)) for part in parts]
            joined = stack.enter_context(av.open(str(target), "w", format="matroska"))
            streams = [(source.streams.video or source.streams.audio)[0] for source in sources]
            copies: dict[Stream, Any] = {
                s: joined.add_stream_from_template(s, opaque=True) for s in streams
            }
            tracks = [
                (packet for packet in source.demux(stream) if packet.size)
                for source, stream in zip(sources, streams, strict=True)
            ]
            for packet in heapq.merge(*tracks, key=_time):
                packet.stream = copies[packet.stream]
                joined.mux(packet)
    except av.FFmpegError as error:
        raise BadInputError("The site's picture and sound are damaged.") from error
    return target


def _time(packet: "Packet[Any]") -> float:
    return float((packet.dts or 0) * packet.time_base)
