"""The largest files and pictures, and the longest videos, that are analysed."""

from fractions import Fraction

from schemas.errors import BadInputError

MAX_GIGABYTES = 20
MAX_MEGAPIXELS = 120
MAX_VIDEO_MEGAPIXELS = 36  # 8K. A decoder holds many frames at once
MAX_REFERENCE_MEGABYTES = 144  # 8K in 4:2:2, as one of up to 16 frames that others refer to
MAX_PIXEL_STRETCH = 4  # the widest standard pixel is 32:11
MAX_HOURS = 4
MAX_FRAMES = 1_000_000
MAX_FRAMES_PER_SECOND = 500

_BURST_SECONDS = 2  # a recording may open with a rush of frames

TOO_MANY_PIXELS = f"The picture has more than {MAX_MEGAPIXELS} megapixels. Add a smaller copy."
FRAMES_TOO_LARGE = (
    f"The video's frames have more than {MAX_VIDEO_MEGAPIXELS} megapixels. Add a smaller copy."
)


def check_size(size_in_bytes: int) -> None:
    if size_in_bytes > MAX_GIGABYTES * 10**9:
        raise BadInputError(f"The file is larger than {MAX_GIGABYTES} GB. Add a smaller copy.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise BadInputError(TOO_MANY_PIXELS)


def check_frame_size(width: int, height: int) -> None:
    if width * height > MAX_VIDEO_MEGAPIXELS * 1_000_000:
        raise BadInputError(FRAMES_TOO_LARGE)


def check_reference_size(size_in_bytes: int) -> None:
    if size_in_bytes > MAX_REFERENCE_MEGABYTES * 10**6:
        raise BadInputError(
            f"Each frame of the video takes more than {MAX_REFERENCE_MEGABYTES} MB of memory. "
            "Add a smaller copy."
        )


def check_pixel_shape(ratio: Fraction) -> None:
    if max(ratio, 1 / ratio) > MAX_PIXEL_STRETCH:
        raise BadInputError(
            f"The video's pixel aspect ratio is {ratio.numerator}:{ratio.denominator}, past "
            f"the limit of {MAX_PIXEL_STRETCH}:1. Export it with square pixels."
        )


def check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise BadInputError(f"The video is longer than {MAX_HOURS} hours. Add a shorter cut.")


def check_frame_count(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise BadInputError(f"The video has more than {MAX_FRAMES:,} frames. Add a shorter cut.")


def check_frame_rate(frames: int, seconds: float) -> None:
    if frames > MAX_FRAMES_PER_SECOND * (seconds + _BURST_SECONDS):
        raise BadInputError(
            f"The video has more than {MAX_FRAMES_PER_SECOND} frames a second. "
            "Export it at a lower rate."
        )
