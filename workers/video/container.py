"""Opening a media file safely, and choosing its picture."""

from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from schemas.errors import BadInputError
from workers.video.errors import IncompleteError, raise_if_machine_fault
from workers.video.framing import read_ending
from workers.video.limits import MAX_VIDEO_MEGAPIXELS

# FFmpeg goes by content, and its playlist and script formats can name other files.
_FORMATS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,mxf,dv,gif,apng,yuv4mpegpipe,rm"
_SOUND_FORMATS = "mp3,aac,wav,flac,aiff,ac3"  # opened only to say what they are
_PHOTO_BRANDS = ("heic", "heix", "mif1")  # FFmpeg would give one tile of the photo as a video

# Decoders then refuse a huge frame before they make room for it. They count their padding too.
DECODER_OPTIONS = {"max_pixels": str(MAX_VIDEO_MEGAPIXELS * 1_050_000)}


def open_media(file: Path) -> InputContainer:
    ending = read_ending(file)
    try:
        return av.open(
            f"file:{file}",
            options=DECODER_OPTIONS,
            container_options={"format_whitelist": f"{_FORMATS},{_SOUND_FORMATS}"},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise_if_machine_fault(error)
        if ending.is_media:
            raise IncompleteError("its header or index cannot be read") from error
        raise BadInputError(
            "This is not a video or an image, or it is damaged. Check that it plays, "
            "then copy or download it again."
        ) from error


def main_picture(container: InputContainer) -> VideoStream:
    """The largest moving picture. Cover art is a video stream too, but is not one."""
    if container.metadata.get("major_brand") in _PHOTO_BRANDS:
        raise BadInputError("This is a HEIC photo, which cannot be read. Save it as JPEG.")
    if not container.streams:
        raise IncompleteError("it holds neither picture nor sound")
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams and container.streams.audio:
        raise BadInputError("This file has sound but no picture. Add the video itself.")
    if not (playable := [stream for stream in streams if stream.codec_context is not None]):
        raise BadInputError(
            "This file holds no video that can be read. Export it as an H.264 MP4 and add that."
        )
    return max(playable, key=lambda stream: stream.width * stream.height)
