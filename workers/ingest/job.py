"""What passes between a worker and the downloader process that it starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workers.video.limits import MAX_GIGABYTES

if TYPE_CHECKING:  # most downloads can do without pydantic, which is slow to load
    from schemas.listings import Wanted

MAX_PLAYLIST = 5000
HEIGHT = 720  # of the rendition to take: nothing is analysed above 640 pixels


@dataclass(frozen=True)
class Access:
    """How the web is reached."""

    allow_hosts: Sequence[str] = ()
    cookies: Path | None = None
    proxy: str | None = field(default=None, repr=False)  # it may hold a password


@dataclass(frozen=True)
class Limits:
    video_gigabytes: float = MAX_GIGABYTES
    page_megabytes: float = 20  # also of a feed or a manifest
    memory_megabytes: float = 2000
    playlist: int = MAX_PLAYLIST
    stall_seconds: float = 60  # for an answer, and then for each block of it
    download_minutes: float = 60
    listing_minutes: float = 15


@dataclass(frozen=True)
class Job:
    link: str = field(repr=False)
    folder: Path
    access: Access
    limits: Limits
    wanted: Wanted | None = None
    only_list: bool = False


@dataclass(frozen=True)
class Download:
    file: Path
    title: str
    site_id: str | None  # the site's own name for the video, where it has one
