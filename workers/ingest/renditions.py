"""Choosing a video's picture and sound among what a site offers, and saving them as one file."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from yt_dlp.networking import Request
from yt_dlp.networking.exceptions import HTTPError
from yt_dlp.utils import DownloadError, determine_protocol

from schemas.errors import BadInputError, PassingError
from workers.ingest import entries, failures
from workers.ingest.browser import Browser
from workers.ingest.entries import Entry
from workers.video.limits import check_duration

_FILES = {"http", "https"}
_HLS = {"m3u8", "m3u8_native"}
_WEB_PROTOCOLS = {*_FILES, *_HLS, "http_dash_segments"}
_LIVE = "The link is a live stream. Add it when the broadcast has ended."


def choose(browser: Browser, video: Entry) -> list[Entry]:
    """The picture, and then the sound if that comes apart. Neither is downloaded yet."""
    if entries.is_live(video):
        raise BadInputError(_LIVE)
    if video.get("live_status") == "post_live":
        raise PassingError("The site is still preparing this broadcast's recording. Retry later.")
    if video.get("section_start") or video.get("section_end"):
        raise BadInputError("The link is to a clip of a longer video. Add that video's own link.")
    offered = [each for each in video.get("formats") or [video] if each.get("url")]
    usable = [each for each in offered if determine_protocol(each) in _WEB_PROTOCOLS]
    if offered and not usable:
        raise BadInputError(failures.NOT_THE_WEB)
    if not offered and entries.is_plain(video):
        raise browser.mishap or BadInputError(failures.NO_VIDEO)
    narrowed = video | {"formats": usable} if video.get("formats") else dict(video)
    narrowed.setdefault("extractor", video["extractor_key"])
    chosen = browser.process_ie_result(narrowed, download=False)
    parts = [chosen | each for each in chosen.pop("requested_formats", None) or [{}]]
    for part in parts:
        if part["protocol"] in _HLS:
            _read_hls_playlist(browser, part)
        elif not part.get("duration") and isinstance(part.get("fragments"), list):
            part["duration"] = sum(each.get("duration") or 0 for each in part["fragments"])
    return parts


def save(browser: Browser, parts: list[Entry], folder: Path, max_gigabytes: float) -> Path:
    files: list[Path] = []

    def check_size(size: float) -> None:
        if size > max_gigabytes * 1e9:
            raise BadInputError(
                f"The download is larger than {max_gigabytes:g} GB. Add a smaller copy."
            )

    def count(progress: dict[str, Any]) -> None:
        # yt-dlp's own limit is for each part, and does nothing where no size is announced.
        size = max(progress.get("downloaded_bytes") or 0, progress.get("total_bytes") or 0)
        check_size(size + sum(file.stat().st_size for file in files))

    check_duration(entries.seconds(parts[0]) or 0)
    check_size(sum(part.get("filesize") or 0 for part in parts))
    for leftover in folder.glob("part[0-9]*"):
        leftover.unlink()  # yt-dlp would resume it, whatever video it was of
    browser.add_progress_hook(count)
    browser.is_saving = True
    for number, part in enumerate(parts):
        files.append(_save_part(browser, part, folder / f"part{number}"))
    if len(files) == 1:
        return files[0]
    from workers.ingest.remux import remux  # PyAV is slow to load

    joined = remux(files[0], files[1], folder / "joined")
    for file in files:
        file.unlink()
    return joined


def _read_hls_playlist(browser: Browser, part: Entry) -> None:
    """yt-dlp would save the last seconds of an embedded live stream as if they were all."""
    if not (playlist := part.get("hls_media_playlist_data")):
        response = browser.urlopen(Request(part["url"], headers=part.get("http_headers")))
        playlist = response.read().decode(errors="ignore")
        part.update(url=response.url, hls_media_playlist_data=playlist)
    if entries.is_plain(part) and "#EXT-X-ENDLIST" not in playlist:
        raise BadInputError(_LIVE)
    if re.search(r"#EXT-X-KEY:.*METHOD=(?!NONE|AES-128)", playlist):
        raise BadInputError("The video is protected against copying. Find another copy.")
    lengths = re.findall(r"#EXTINF:\s*([0-9]+\.?[0-9]*)", playlist)
    part["duration"] = part.get("duration") or sum(map(float, lengths))


def _save_part(browser: Browser, part: Entry, file: Path) -> Path:
    host = urlsplit(part["url"]).hostname or "The server"
    try:
        succeeded, _ = browser.dl(str(file), part)
    except (DownloadError, HTTPError) as error:
        # A site's links to its pieces expire, and another try gets new ones.
        is_piece = part["protocol"] not in _FILES or not entries.is_plain(part)
        if is_piece and isinstance(browser.mishap, HTTPError):
            raise PassingError(
                f"{host} broke off the download: a piece of the video is missing "
                f"(HTTP {browser.mishap.status}). Check that it plays in a browser, then retry."
            ) from error
        raise
    if not succeeded:
        raise failures.broken_off(host)
    return file
