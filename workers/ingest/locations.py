"""Telling a link from a file, and checking either before it is accepted."""

import os
import re
from pathlib import Path
from unicodedata import normalize
from urllib.parse import urlsplit

from schemas.errors import BadInputError
from schemas.links import is_link, without_secrets

_ORDINARY_LINK = re.compile(r"https?://[a-z0-9.-]+(:[1-9][0-9]{0,3})?/[ -~]*")
_LINK_WITHOUT_SCHEME = re.compile(r"(www\.[\w.-]+|youtu\.be|youtube\.com|vimeo\.com)/", re.I)
_VIDEOS = ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .ts .mts .m2ts .wmv .flv .ogv .mxf .3gp .vob"
_IMAGES = ".jpg .jpeg .png .webp .avif .gif .bmp .tif .tiff .pbm .pgm .ppm .pnm"
_MEDIA = (*_VIDEOS.split(), *_IMAGES.split())


def is_media_name(name: str) -> bool:
    return name.lower().endswith(_MEDIA)


def looks_like_location(text: str) -> bool:
    return is_link(text) or bool(_LINK_WITHOUT_SCHEME.match(text)) or is_media_name(text)


def locate(text: str, folder: Path | None) -> str | Path:
    """A web link, or the absolute path of a readable file. With no folder, no disk is looked at."""
    if _ORDINARY_LINK.fullmatch(text):  # taking each link apart would slow a long list by half
        return text
    if is_link(text):
        return _link(text)
    if _LINK_WITHOUT_SCHEME.match(text):
        return _link(f"https://{text}")
    if folder is None:
        return _link(text)
    # A list that was made on Windows has backslashes, and a Mac writes accents in two parts.
    slashed = text.replace("\\", "/")
    for spelling in (text, slashed, normalize("NFC", slashed), normalize("NFD", slashed)):
        file = os.path.abspath(folder / os.path.expanduser(spelling.replace("\0", "")))
        if os.path.isfile(file):
            if not os.access(file, os.R_OK):
                raise BadInputError(f"You are not allowed to read {file}.")
            return Path(file)
    raise BadInputError(
        f"There is no file {without_secrets(text)} in {folder}, and a link starts with https://."
    )


def _link(link: str) -> str:
    try:
        parts = urlsplit(link)
        is_whole = bool(parts.hostname) and parts.port != 0 and link.isprintable()
    except ValueError:
        is_whole = False
    if not is_whole or parts.scheme not in ("http", "https"):
        raise BadInputError(
            f"{without_secrets(link)} is not a web link. "
            "A link starts with http:// or https:// and the name of a site."
        )
    return link
