"""Where a file says that it ends. Decoders stop without complaint wherever it really does."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from workers.video.errors import IncompleteError
from workers.video.limits import check_frame_count, check_size

_USUAL_ZEROS = 256  # whole files end in a few
_MOST_READ = 2**26
_BLOCK = 2**17  # more than the largest Ogg page or MPEG pack
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MXF_KEY = b"\x06\x0e\x2b\x34"
_PROGRAM_PACKET = re.compile(rb"\0\0\x01[\xbb-\xef](..)", re.DOTALL)


@dataclass(frozen=True)
class Ending:
    """The zeros at the end of a file's content. A copy may reserve its space before filling it."""

    zeros: range
    is_media: bool  # it starts like a file that we could read, or with nothing yet

    def check_filled(self, meant_zeros: int = 0) -> None:
        if len(self.zeros) - meant_zeros > _USUAL_ZEROS:
            raise IncompleteError("its end is blank")


def read_ending(file: Path) -> Ending:
    """Raises IncompleteError if the file stops before its own structure does."""
    with file.open("rb") as opened:
        data = _Bytes(opened)
        check_size(data.size)
        if not data.size:
            raise IncompleteError("it is empty")
        head = data.at(0, 1024)
        find_end = next((f for start, f in _FORMATS if re.match(start, head, re.DOTALL)), None)
        end = find_end(data) if find_end else data.size
        if end > data.size:
            raise IncompleteError("it is cut short")
        return Ending(data.zeros_before(end), is_media=find_end is not None)


class _Bytes:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, 2)
        self.beyond = self.size + 1

    def at(self, position: int, count: int) -> bytes:
        self._file.seek(position)
        return self._file.read(count)

    def before(self, position: int, count: int) -> bytes:
        return self.at(max(position - count, 0), min(position, count))

    def zeros_before(self, end: int) -> range:
        start = end
        while start and end - start < _MOST_READ:
            block = self.before(start, _BLOCK)
            start -= len(block)
            if filled := len(block.rstrip(b"\0")):
                return range(start + filled, end)
        return range(start, end)


def _mp4_end(data: _Bytes) -> int:
    position, end, seen = 0, 0, set()
    while re.fullmatch(rb"[\w ]{4}", kind := data.at(position + 4, 4)):
        length = int.from_bytes(data.at(position, 4)) or data.size - position
        if length == 1:
            length = int.from_bytes(data.at(position + 8, 8))
        if kind == b"moov":
            _check_declared_frames(data.at(position, min(length, _MOST_READ)))
        position += max(length, 8)
        if position > data.size:  # unless it is no box, but something that a phone appended
            return position if kind in (b"moov", b"moof", b"mdat", b"mfra", b"meta") else end
        if kind not in (b"free", b"skip"):
            end = data.beyond if kind == b"moof" else position  # its data must follow
        seen.add(kind)
    more_may_follow = b"moof" in seen or b"mdat" not in seen
    return max(end, data.size) if more_may_follow and position < data.size else end


def _check_declared_frames(index: bytes) -> None:
    """FFmpeg makes room for every declared frame as it opens a file, however small the file."""
    frames, is_video = 0, False
    for box in re.finditer(rb"hdlr.{8}(vide|soun)|stsz\0{4}....(....)", index, re.DOTALL):
        if box[1]:
            is_video = box[1] == b"vide"
        elif is_video:
            frames += int.from_bytes(box[2])
    check_frame_count(frames)


def _matroska_end(data: _Bytes) -> int:
    position = 0
    while position < data.size:
        head = data.at(position, 12).ljust(12, b"\1")
        name_width = 9 - head[0].bit_length()
        if name_width > 4 or not head[name_width]:
            return data.size
        width = 9 - head[name_width].bit_length()
        unknown = 2 ** (7 * width) - 1  # as a live recording has it: then walk what is inside
        length = int.from_bytes(head[name_width : name_width + width]) & unknown
        position += name_width + width + (0 if length == unknown else length)
        if head.startswith(_MATROSKA_SEGMENT) and 0 < length < unknown:
            break
    return position


def _riff_end(data: _Bytes) -> int:
    position = end = 0
    while re.fullmatch(rb"RIFF|LIST|JUNK|idx1", kind := data.at(position, 4)):
        length = int.from_bytes(data.at(position + 4, 4), "little")
        if kind != b"JUNK":
            end = position + 8 + length
        position += 12 if kind == b"RIFF" and end <= data.size else 8 + length + length % 2
    return end


def _asf_end(data: _Bytes) -> int:
    header = int.from_bytes(data.at(16, 8), "little")
    if header + 24 > data.size:
        return data.beyond
    packets = int.from_bytes(data.at(header + 16, 8), "little")
    return max(header + packets, data.size)  # an index may follow


def _flv_end(data: _Bytes) -> int:
    position = 13
    while (tag := data.at(position, 4)) and tag[0] in (8, 9, 18):  # sound, picture, script
        position += 15 + int.from_bytes(tag[1:])
    return max(position, data.size)


def _ogg_end(data: _Bytes) -> int:
    tail = data.before(data.size, _BLOCK)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27 or not page[5] & 4:  # the flag of a stream's last page
        return data.beyond
    return data.size - len(page) + 27 + page[26] + sum(page[27 : 27 + page[26]])


def _program_stream_end(data: _Bytes) -> int:
    tail = data.before(data.size, _BLOCK)
    pack = tail[tail.rfind(b"\0\0\1\xba") :]
    position = 0
    while packet := _PROGRAM_PACKET.search(pack, position):
        position = packet.end() + int.from_bytes(packet[1])
    return data.size + max(position - len(pack), 0)


def _transport_stream_end(data: _Bytes) -> int:
    tail = data.before(data.size, 1024)
    for stride, last in ((188, 188), (192, 188), (204, 204)):
        if tail[-last::-stride].startswith(b"GGG"):
            return data.size
    return data.beyond


def _mxf_end(data: _Bytes) -> int:
    position = end = 0
    while (head := data.at(position, 25)).startswith(_MXF_KEY) and len(head) > 16:
        width = max(head[16] - 128, 0)
        position += 17 + width + (int.from_bytes(head[17 : 17 + width]) if width else head[16])
        if head[8:12] != b"\3\1\2\x10":  # filler
            end = position
    return end if position == data.size else max(position, data.size)


def _dv_end(data: _Bytes) -> int:
    return data.size + -data.size % 24_000  # every system's frame is a multiple of this


def _gif_end(data: _Bytes) -> int:
    tail = data.before(data.size, _BLOCK)
    content = tail.rstrip(b"\0\r\n")
    return data.size - len(tail) + len(content) if content.endswith(b"\0;") else data.beyond


def _png_end(data: _Bytes) -> int:
    position = 8
    while (kind := data.at(position + 4, 4)).isalpha():
        position += 12 + int.from_bytes(data.at(position, 4))
        if kind == b"IEND":
            return position
    return data.beyond


def _jpeg_end(data: _Bytes) -> int:
    """Only padding needs telling from a blank end: Pillow notices a JPEG that is cut short."""
    end = data.zeros_before(data.size).start
    return end if data.before(end, 2) == b"\xff\xd9" else data.size


def _unstated_end(data: _Bytes) -> int:
    return data.size


_FORMATS: list[tuple[bytes, Callable[[_Bytes], int]]] = [
    (rb"....(ftyp|moov|mdat|wide|free|skip)", _mp4_end),
    (rb"\x1a\x45\xdf\xa3", _matroska_end),
    (rb"RIFF....(AVI |WEBP)", _riff_end),
    (rb"\x30\x26\xb2\x75", _asf_end),
    (rb"FLV\x01", _flv_end),
    (rb"OggS", _ogg_end),
    (rb"\0\0\x01\xba", _program_stream_end),
    (rb"GIF8[79]a", _gif_end),
    (rb"\x89PNG", _png_end),
    (rb"\xff\xd8\xff", _jpeg_end),
    (re.escape(_MXF_KEY), _mxf_end),
    (rb"\x1f\x07\0", _dv_end),
    # TIFF, BMP, RealMedia, bare MPEG, Y4M, and space that is only reserved.
    (rb"II[*+]\0|MM\0[*+]|BM....\0{4}|\.RMF|\0\0\x01\xb3|YUV4MPEG2|\0{16}", _unstated_end),
    (rb"P[1-6]\s", _unstated_end),  # Netpbm
    (rb"G@[\0\x11]|.{0,203}G((.{187}G){4}|(.{191}G){4}|(.{203}G){4})", _transport_stream_end),
]
