"""What Chrome, Firefox and Safari all show as the analysis saw it, and on the same clock."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange
from PIL import Image
from PIL.ExifTags import Base

from workers.video import mp4
from workers.video.container import DECODER_OPTIONS, open_media
from workers.video.screen import Screen, is_mirrored
from workers.video.sound import is_playable
from workers.video.still import read_still
from workers.video.track import Track

MP4, JPEG = "video/mp4", "image/jpeg"

_PROFILES = ("Baseline", "Constrained Baseline", "Main", "High")
_MOST_PIXELS = 4096 * 2304
_WELL_TIMED = ("mov", "matroska", "flv")  # the others' clocks may jump, or miss frames out
_LATEST_START = 0.025  # seconds; about half a frame
_STILL_SIDE = 2560
_STILL_QUALITY = 90


@dataclass(frozen=True)
class _Look:
    origin: float  # the time of the first picture, on the file's own clock
    can_copy: bool  # its picture, as it is coded
    is_fragmented: bool


def type_as_is(file: Path) -> str | None:
    """Its media type, if the file itself will do."""
    if read_still(file):
        return _still_type(file)
    with open_media(file) as media:
        brand, sounds = media.metadata.get("major_brand", "qt"), media.streams.audio
        is_mp4 = "mp4" in media.format.name and not brand.startswith(("qt", "3g"))
        is_plain = len(media.streams.video) == 1 and len(sounds) <= 1
        if not (is_mp4 and is_plain and all(map(is_playable, sounds))):
            return None
    look = _look(file)
    is_on_time = abs(look.origin) <= _LATEST_START
    return MP4 if look.can_copy and is_on_time and not look.is_fragmented else None


def write_copy(file: Path, target: Path, check: Callable[[], None] = lambda: None) -> str:
    """Returns the copy's media type. `check` is called often, and may raise to stop the work."""
    if still := read_still(file):
        picture = Image.fromarray(still.rgb(still.fit(_STILL_SIDE)))
        picture.save(target, "JPEG", quality=_STILL_QUALITY)
        return JPEG
    look = _look(file)
    if look.can_copy:
        with suppress(av.ArgumentError):  # its timestamps are more than an MP4 will take
            mp4.write(file, target, look.origin, check, copy_picture=True)
            return MP4
    mp4.write(file, target, look.origin, check, copy_picture=False)
    return MP4


def _still_type(file: Path) -> str | None:
    with suppress(OSError), Image.open(file, formats=("JPEG", "PNG")) as image:
        is_upright = image.getexif().get(Base.Orientation, 1) == 1
        is_plain = image.mode in ("RGB", "L") and not image.has_transparency_data
        if is_upright and is_plain and max(image.size) <= _STILL_SIDE:
            return "image/png" if image.format == "PNG" else JPEG
    return None


def _look(file: Path) -> _Look:
    with Track(file) as track:
        if (first := _first_frame(track)) is None:
            return _Look(
                0, can_copy=False, is_fragmented=False
            )  # the reader will say what is wrong
        origin = track.seconds((first.dts if track.format == "avi" else first.pts) or 0)
        if not _is_playable_picture(track, first):
            return _Look(origin, can_copy=False, is_fragmented=False)
    with Track(file) as track:
        packets = track.packets()
        opening = next(packets)
        # Browsers disagree about the frames that an edit list trims.
        trimmed = [packet.is_discard for packet in chain([opening], packets)]
        can_copy = opening.is_keyframe and not any(trimmed)
        return _Look(origin, can_copy, is_fragmented=track.stream.frames != len(trimmed))


def _first_frame(track: Track) -> VideoFrame | None:
    track.stream.codec_context.options = dict(DECODER_OPTIONS)
    for packet in chain(track.packets(), [None]):
        with suppress(av.FFmpegError):  # a recording may well begin between two keyframes
            if frames := track.stream.decode(packet):
                return frames[0]
    return None


def _is_playable_picture(track: Track, first: VideoFrame) -> bool:
    codec = track.stream.codec_context
    return (
        track.format.startswith(_WELL_TIMED)
        and codec.name == "h264"
        and codec.profile in _PROFILES
        and first.format.name == "yuv420p"
        and first.color_range != ColorRange.JPEG
        and first.width * first.height <= _MOST_PIXELS
        and track.pixel_shape == 1
        and not first.interlaced_frame
        and not is_mirrored(first)
        and Screen(track, first).show(first, 0).colours in mp4.COLOUR_CODES
    )
