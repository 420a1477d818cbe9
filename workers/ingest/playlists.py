"""Flattening a channel, playlist, feed or page into videos that each have a link of their own."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote, urlsplit

from yt_dlp.utils import PlaylistEntries, YoutubeDLError, unsmuggle_url

from schemas.errors import BadInputError
from schemas.links import canonical, site_of
from schemas.listings import Listed, Listing
from workers.ingest import entries
from workers.ingest.browser import Browser
from workers.ingest.entries import Entry
from workers.ingest.job import HEIGHT

_MAX_DEPTH = 3


def read(browser: Browser, playlist: Entry, limit: int) -> tuple[dict[str, Entry], bool]:
    """The finished videos among the first `limit` entries by their links, and if that is all."""
    found = list(islice(_walk(browser, playlist, set(), 0), limit + 1))
    videos: dict[str, Entry] = {}
    for entry in found[:limit]:
        if not entries.is_live(entry) and (link := _link(entry)):
            videos.setdefault(browser.login.added_to(link), entry)
    return videos, len(found) <= limit


def pick(browser: Browser, page: Entry, name: str, limit: int) -> Entry:
    """The video that a link ending in `ONE_OF_PAGE` and `name` stands for."""
    for entry in islice(_walk(browser, page, set(), 0), limit):
        if _name(entry) == name:
            return entry
    raise BadInputError("The video is no longer on its page. Find another copy.")


def as_listing(videos: dict[str, Entry], is_whole: bool) -> Listing:
    return Listing(videos=[described(*video) for video in videos.items()], is_whole=is_whole)


def described(link: str, entry: Entry) -> Listed:
    return Listed(
        link=link,
        key=entry.get("guid") or entries.site_id(entry),
        title=None if entries.is_named_after_file(entry) else entries.title(entry) or None,
        seconds=entries.seconds(entry),
        published=entries.published(entry),
    )


def _walk(browser: Browser, entry: Entry, opened: set[str], depth: int) -> Iterator[Entry]:
    """Whatever is left out is given as an empty entry, so that it counts towards the limit."""
    if entries.is_pointer(entry) and entries.holds_one_video(browser, entry) is False:
        if entry["url"] in opened:
            entry = {}
        elif depth < _MAX_DEPTH:
            opened.add(entry["url"])
            entry = _opened(browser, entry)
    if not entries.is_playlist(entry):
        yield entry
        return
    opened.add(page := entry.get("webpage_url", ""))
    inherited = {"page": page, "webpage_url": page, "extractor_key": entry.get("extractor_key")}
    is_empty = True
    for _, inner in PlaylistEntries(browser, entry)[:]:
        is_empty = False
        yield from _walk(browser, inherited | inner if inner else {}, opened, depth + 1)
    if is_empty:
        yield {}


def _opened(browser: Browser, pointer: Entry) -> Entry:
    try:
        return entries.followed(browser, pointer, into_video=False)
    except YoutubeDLError as error:
        if not isinstance(browser.explain(error), BadInputError):
            raise
        browser.mishap = None
        return pointer  # it will fail by itself, and not take the rest with it


def _link(entry: Entry) -> str | None:
    if not entry:
        return None
    page = entry.get("page")
    if entries.is_pointer(entry):
        url = entry["url"]
    elif entries.is_plain(entry):
        url = _file_link(entry)
    else:
        url = entry["webpage_url"] if entry["webpage_url"] != page else ""
    if link := _web_link(url):
        return link
    # Some sites have no link for each video of a page, or only one that yt-dlp has made up.
    if not entries.is_plain(entry) and (link := _web_link(page or entry["webpage_url"])):
        return f"{link.partition('#')[0]}{entries.ONE_OF_PAGE}{_name(entry)}"
    return None


def _name(entry: Entry) -> str:
    return quote(str(entry.get("id") or unsmuggle_url(entry.get("url", ""))[0]), safe="")


def _file_link(entry: Entry) -> str:
    """The manifest or file that a page's own player is given."""
    files = [file for file in entry.get("formats") or [entry] if file.get("vcodec") != "none"]
    best: Entry = min(files, key=lambda file: abs((file.get("height") or 0) - HEIGHT), default={})
    return str(best.get("manifest_url") or best.get("url") or "")


def _web_link(url: str) -> str | None:
    link: str = unsmuggle_url(url)[0]
    link = f"https:{link}" if link.startswith("//") else link
    try:
        if urlsplit(link).scheme not in ("http", "https") or not (site := site_of(link)):
            return None
    except ValueError:
        return None
    return canonical(link) if site == "youtube.com" else link
