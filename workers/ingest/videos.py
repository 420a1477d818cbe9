"""From a link to its video on disk, or to the list of its videos."""

from __future__ import annotations

from typing import TYPE_CHECKING

from schemas.errors import BadInputError
from schemas.links import canonical
from workers.ingest import entries, failures, renditions
from workers.ingest.browser import Browser
from workers.ingest.entries import Entry
from workers.ingest.job import Download, Job

if TYPE_CHECKING:
    from schemas.listings import Listing

# `playlists` is imported where it is needed, since it brings pydantic, which is slow to load.


def find(browser: Browser, job: Job) -> Download | Listing | None:
    return _list(browser, job) if job.only_list else _download(browser, job)


def _list(browser: Browser, job: Job) -> Listing:
    from workers.ingest import playlists

    source = entries.pointer_to(browser.login.bare_link)
    try:
        source = entries.followed(browser, source, into_video=False)
    except Exception as error:
        if str(browser.explain(error)) != failures.NO_VIDEO:
            raise
        source = {}  # the page may show one tomorrow
    return playlists.as_listing(*playlists.read(browser, source, job.limits.playlist))


def _download(browser: Browser, job: Job) -> Download | Listing | None:
    link, _, name = browser.login.bare_link.partition(entries.ONE_OF_PAGE)
    entry = entries.followed(browser, entries.pointer_to(canonical(link)), into_video=not name)
    for _ in range(entries.MAX_HOPS):
        if not name and not entries.is_playlist(entry):
            return _save(browser, job, entry)
        from workers.ingest import playlists

        if name:
            entry, name = playlists.pick(browser, entry, name, job.limits.playlist), ""
        else:
            videos, is_whole = playlists.read(browser, entry, job.limits.playlist)
            if not videos:
                raise BadInputError("The link leads to a playlist or feed with no finished video.")
            if len(videos) > 1 or not is_whole:
                return playlists.as_listing(videos, is_whole)
            (entry,) = videos.values()
        entry = entries.followed(browser, entry)
    raise BadInputError(failures.ENDLESS_REDIRECTS)


def _save(browser: Browser, job: Job, video: Entry) -> Download | None:
    if not _is_wanted(job, video):
        return None
    parts = renditions.choose(browser, video)
    # A stream's manifest may be the first to say how long it is.
    if not _is_wanted(job, video | {"duration": parts[0].get("duration")}):
        return None
    file = renditions.save(browser, parts, job.folder, job.limits.video_gigabytes)
    return Download(file, entries.title(video), entries.site_id(video))


def _is_wanted(job: Job, video: Entry) -> bool:
    if job.wanted is None:
        return True
    from workers.ingest import playlists

    return job.wanted.admits(playlists.described(job.link, video))
