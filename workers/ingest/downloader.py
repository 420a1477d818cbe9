"""The process that `download` starts: a job on standard input, and a report in a file."""

import json
import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from yt_dlp import YoutubeDL

from schemas.errors import BadInputError, PassingError
from workers.ingest import addresses
from workers.ingest.failures import explain

MAX_GIGABYTES = 20
_WEB_PROTOCOLS = {"http", "https", "m3u8", "m3u8_native", "http_dash_segments"}


class _Silence:
    """yt-dlp's messages quote links, secrets and all."""

    def debug(self, message: str) -> None: ...

    warning = error = debug


def _check_size(progress: dict[str, Any]) -> None:
    # yt-dlp's own limit does nothing where the size is not announced.
    size = max(progress.get("downloaded_bytes") or 0, progress.get("total_bytes") or 0)
    if size > MAX_GIGABYTES * 10**9:
        raise BadInputError(f"The download is larger than {MAX_GIGABYTES} GB. Add a smaller copy.")


def _options() -> dict[str, Any]:
    return {
        "format": "bv*+ba/b",
        # Nothing is analysed above 640 pixels, and H.264 is the quickest to decode.
        "format_sort": ["res:720", "vcodec:h264", "acodec:aac"],
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlistend": 2,
        "skip_unavailable_fragments": False,
        "retries": 2,
        "fragment_retries": 2,
        "socket_timeout": 30,
        "progress_hooks": [_check_size],
        # A proxy or an ffmpeg program would connect where the guard cannot see.
        "proxy": "",
        "ffmpeg_location": os.devnull,
        "hls_prefer_native": True,
        "cachedir": False,
        "noprogress": True,
        "logger": _Silence(),
    }


def _guard(allow_hosts: Sequence[str]) -> None:
    """Check each address as it is connected to, since redirects and manifests lead anywhere."""
    allowances = addresses.resolve(allow_hosts)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
            address, port = arguments[1][:2]
            if not addresses.is_permitted(address, port, allowances):
                # An OSError, so that the host's other addresses are still tried.
                raise PermissionError(
                    BadInputError(
                        f"The link leads to {address}, a private address. If that is your own "
                        "server, name it in MATINEE_ALLOW_HOSTS and add the link again."
                    )
                )

    sys.addaudithook(audit)


def _one_video(ydl: YoutubeDL, link: str) -> dict[str, Any]:
    info: dict[str, Any] = ydl.extract_info(link, download=False)
    if "entries" in info and len(info["entries"]) == 1:
        info = ydl.process_ie_result(info["entries"][0], download=False)
    if "entries" in info:
        raise BadInputError(
            "The link leads to a playlist or to several videos. Add each video's own link."
            if info["entries"]
            else "The link leads to an empty playlist."
        )
    if info.get("is_live") or info.get("live_status") == "is_upcoming":
        raise BadInputError("The link is a live stream. Add it when the broadcast has ended.")
    return info


def _fetch(link: str, folder: Path) -> dict[str, Any]:
    with YoutubeDL(_options()) as ydl:
        info = _one_video(ydl, link)
        files = []
        for number, rendition in enumerate(info.pop("requested_formats", None) or [{}]):
            part = info | rendition
            if part["protocol"] not in _WEB_PROTOCOLS:
                raise BadInputError(f"The site sends its video by {part['protocol']}, not HTTP.")
            files.append(str(folder / f"part{number}"))
            succeeded, _ = ydl.dl(files[-1], part)
            if not succeeded:
                raise PassingError(f"{urlsplit(link).hostname} broke off the download.")
    # A plain link's id is only its file name, which two different videos may share.
    has_own_id = info["extractor_key"] not in ("Generic", "HTML5MediaEmbed")
    site_id = f"{info['extractor_key']}:{info['id']}" if has_own_id else None
    return {"files": files, "title": info.get("title") or "", "site_id": site_id}


def main() -> None:
    job = json.load(sys.stdin)
    report = Path(job["report"])
    _guard(job["allow_hosts"])
    try:
        outcome = _fetch(job["link"], report.parent)
    except Exception as error:
        problem = explain(error, urlsplit(job["link"]).hostname or "The server")
        retry_after = problem.retry_after if isinstance(problem, PassingError) else None
        outcome = {"reason": str(problem), "retry_after": retry_after}
    report.write_text(json.dumps(outcome))


if __name__ == "__main__":
    main()
