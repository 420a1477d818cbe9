"""Reading RSS, Atom and Media RSS. yt-dlp by itself knows only the first enclosure of RSS."""

import io
import re
from calendar import timegm
from typing import Any
from urllib.parse import urljoin, urlsplit

from yt_dlp.extractor import generic
from yt_dlp.utils import clean_html, determine_ext, int_or_none, parse_duration

from workers.ingest.failures import broken_off
from workers.ingest.job import HEIGHT, MAX_PLAYLIST

VIDEO_ENDINGS = {"mp4", "m4v", "mov", "webm", "mkv", "avi", "ogv", "flv", "wmv", "m3u8", "mpd"}

_FEED_START = re.compile(
    rb"[^<]{0,100}(?>(?:<!--.*?-->|<\?.*?>|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)\s*)*+"
    rb"<(?:\w+:)?(rss|feed|RDF)[\s>]",
    re.DOTALL,
)
_ITEM_END = re.compile(rb"</(?:item|entry)\s*>")


class _IsFeedError(Exception):
    pass


class GenericIE(generic.GenericIE):  # type: ignore[misc]
    """Takes the place of yt-dlp's reader of unknown sites, and looks at each page first."""

    def _real_extract(self, url: str) -> Any:
        try:
            found = super()._real_extract(url)
        except _IsFeedError as feed:
            return self.playlist_result(_entries(*feed.args))
        if found.get("_type") in ("url", "url_transparent"):
            # A page's only embed is given these of the page, which may show another tomorrow.
            for field in ("id", "timestamp", *(["title"] if found["_type"] == "url" else [])):
                found.pop(field, None)
        return found

    def _webpage_read_content(self, response: Any, *others: Any, **options: Any) -> Any:
        if options.get("prefix"):
            page = options["prefix"] = options["prefix"] + response.read()
            markup = page.replace(b"\0", b"")  # it may be UTF-16
            if start := _FEED_START.match(markup):
                if not re.search(rb"</(\w+:)?%b\s*>" % start[1], markup):
                    raise broken_off(urlsplit(response.url).hostname or "")
                raise _IsFeedError(page, response.url, response.get_header("Content-Type", ""))
        return super()._webpage_read_content(response, *others, **options)


def _entries(feed: bytes, url: str, content_type: str) -> list[dict[str, Any]]:
    import feedparser  # few links are feeds

    ends = [end.end() for end in _ITEM_END.finditer(feed)]
    if len(ends) > MAX_PLAYLIST:  # one more is kept, to show that it goes on
        feed = feed[: ends[MAX_PLAYLIST]] + feed[ends[-1] :]
    parsed = feedparser.parse(
        io.BytesIO(feed),  # anything else it may take for a file's name
        response_headers={"content-type": content_type},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    return [_entry(item, url) for item in parsed.entries]


def _entry(item: Any, feed_url: str) -> dict[str, Any]:
    """The item's video file, or else its page. One with neither is empty."""
    files = [*item.get("media_content", ()), *item.get("enclosures", ())]
    videos = [file for file in files if _is_video(file)]
    video: dict[str, str] = min(
        videos, key=lambda file: abs((int_or_none(file.get("height")) or 0) - HEIGHT), default={}
    )
    if not video and any(file.get("type", "").startswith("audio/") for file in files):
        return {}
    pages = [link.get("href") for link in item.get("links", ()) if link.get("rel") == "alternate"]
    guid = item.get("id", "")
    permalink = guid if guid.startswith("http") and item.get("guidislink") else None
    links = [_url(video), item.get("media_player", {}).get("url"), *pages, permalink]
    if not (link := next(filter(None, links), None)):
        return {}
    is_html = item.get("title_detail", {}).get("type") != "text/plain"
    published = item.get("published_parsed") or dict(item).get("updated_parsed")
    try:
        link = urljoin(feed_url, link.strip())
    except ValueError:
        return {}
    return {
        "_type": "url_transparent",
        "url": link,
        "guid": guid,
        "title": (clean_html(item.get("title")) if is_html else item.get("title")) or None,
        "duration": parse_duration(video.get("duration") or item.get("itunes_duration")),
        "timestamp": timegm(published) if published else None,
    }


def _is_video(file: dict[str, str]) -> bool:
    kind = file.get("type", "").lower()
    if "flash" in kind or not _url(file):  # YouTube's feeds still name its old player
        return False
    return (
        bool(re.search(r"^video/|mpegurl|dash\+xml", kind))
        or file.get("medium") == "video"
        or (not kind.startswith("audio/") and determine_ext(_url(file)).lower() in VIDEO_ENDINGS)
    )


def _url(file: dict[str, str]) -> str:
    return file.get("url") or file.get("href") or ""
