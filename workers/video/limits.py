"""The largest pictures and the longest videos that are analysed."""

from schemas.errors import BadInputError

MAX_MEGAPIXELS = 120
MAX_HOURS = 4

TOO_MANY_PIXELS = f"The picture has more than {MAX_MEGAPIXELS} megapixels. Add a smaller copy."


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise BadInputError(TOO_MANY_PIXELS)


def check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise BadInputError(f"The video is longer than {MAX_HOURS} hours. Add a shorter cut.")
