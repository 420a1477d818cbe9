"""What yt-dlp says of a link: a video, a playlist, or a pointer to another link."""

import math
import re
from datetime import UTC, date, datetime
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from yt_dlp.utils import float_or_none, sanitize_url, unified_timestamp, url_basename

from schemas.errors import BadInputError
from schemas.links import without_secrets
from workers.ingest.browser import Browser
from workers.ingest.failures import ENDLESS_REDIRECTS, NO_VIDEO

Entry = dict[str, Any]

MAX_HOPS = 10
ONE_OF_PAGE = "#matinee-video="  # ends a link that stands for one of a page's videos
_OWN_FIELDS = ("_type", "url", "ie_key", "id", "extractor", "extractor_key", "webpage_url")


def pointer_to(link: str) -> Entry:
    return {"_type": "url", "url": link}


def is_pointer(entry: Entry) -> bool:
    return entry.get("_type") in ("url", "url_transparent")


def is_playlist(entry: Entry) -> bool:
    return "entries" in entry


def is_live(entry: Entry) -> bool:
    return bool(entry.get("is_live")) or entry.get("live_status") in ("is_live", "is_upcoming")


def is_plain(entry: Entry) -> bool:
    """Whether it is from a site that yt-dlp does not know, and only guesses about."""
    return _site(entry) in (None, "Generic", "HTML5MediaEmbed", "QuotedHTML")


def holds_one_video(browser: Browser, pointer: Entry) -> bool | None:
    """As far as its link shows. None where that cannot be told without a request."""
    if (site := pointer.get("ie_key")) == "YoutubeTab":
        return False
    return browser.get_info_extractor(site).is_single_video(pointer["url"]) if site else None


def followed(browser: Browser, entry: Entry, *, into_video: bool = True) -> Entry:
    """What pointers lead to. yt-dlp's own way has no end, and reads playlists eagerly."""
    for _ in range(MAX_HOPS):
        if not is_pointer(entry) or (not into_video and holds_one_video(browser, entry)):
            return entry
        url = sanitize_url(entry["url"], scheme="https")
        site = entry.get("ie_key") or ("Generic" if browser.is_bare_file(url) else None)
        found = browser.extract_info(url, ie_key=site, process=False)
        if not found:
            raise BadInputError(NO_VIDEO)
        if entry["_type"] == "url_transparent":  # what the pointer says of the video holds
            found |= {k: v for k, v in entry.items() if v is not None and k not in _OWN_FIELDS}
            if is_pointer(found):
                found["_type"] = "url_transparent"
        entry = found
    raise BadInputError(ENDLESS_REDIRECTS)


def site_id(entry: Entry) -> str | None:
    # A plain link's id is only its file name, which two different videos may share.
    return f"{_site(entry)}:{entry['id']}" if entry.get("id") and not is_plain(entry) else None


def title(entry: Entry) -> str:
    text = str(entry.get("title") or "")
    if entry.get("extractor_key") == "HTML5MediaEmbed" and "page" not in entry:
        text = re.sub(r" \(1\)$", "", text)  # it numbers even a page's only video
    may_be_from_link = "://" in text or (is_plain(entry) and "guid" not in entry)
    return without_secrets(text) if may_be_from_link else text


def is_named_after_file(entry: Entry) -> bool:
    """Such a title is better than none, but says nothing that a filter could go by."""
    file_name = PurePosixPath(unquote(url_basename(entry.get("webpage_url") or ""))).stem
    return is_plain(entry) and "guid" not in entry and entry.get("title") == file_name


def seconds(entry: Entry) -> float | None:
    length = float_or_none(entry.get("duration"))
    return float(length) if length and 0 < length < math.inf else None


def published(entry: Entry) -> date | None:
    if is_plain(entry) and "guid" not in entry:
        return None  # all that is known is when the file was last copied
    moment = entry.get("timestamp") or entry.get("release_timestamp")
    try:
        moment = moment or unified_timestamp(entry.get("upload_date"))
        return datetime.fromtimestamp(moment, UTC).date() if moment else None
    except (ValueError, OverflowError, OSError):
        return None


def _site(entry: Entry) -> str | None:
    return (entry.get("ie_key") if is_pointer(entry) else None) or entry.get("extractor_key")
