import gc
import os
import signal
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.globals import extractors

from workers.ingest import download, downloader
from workers.ingest.browser import Browser
from workers.ingest.download import Access
from workers.ingest.job import Job, Limits


@pytest.fixture(scope="session")
def warm_yt_dlp():
    """Compile every site's patterns once, and not in each test."""
    browser = Browser(Job("", Path(), Access(), Limits()))
    for site in list(browser._ies.values()):
        site.suitable("")
        list(site.extract_from_webpage(browser, "", ""))


@pytest.fixture
def forked(warm_yt_dlp, monkeypatch):
    """The downloader's whole work, guard and all, in a fork, which is ten times as quick."""

    def report(job, check):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                gc.disable()  # it would copy all of pytest's memory
                with open(writing, "wb") as pipe:
                    pipe.write(downloader.report(job))
            finally:
                os._exit(0)
        os.close(writing)
        try:
            with open(reading, "rb") as pipe:
                return pipe.read()
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    monkeypatch.setattr(download, "_report", report)


@pytest.fixture
def limit(monkeypatch):
    return lambda **limits: monkeypatch.setattr(download, "LIMITS", replace(Limits(), **limits))


@pytest.fixture
def fetch(forked, site, tmp_path):
    numbers = count()

    def fetch(link, wanted=None, **access):
        (folder := tmp_path / f"scratch{next(numbers)}").mkdir()
        return download.download(link, folder, Access([site.host], **access), wanted=wanted)

    return fetch


@pytest.fixture
def look(forked, site, tmp_path):
    return lambda link: download.listing(link, tmp_path, Access([site.host]))


@pytest.fixture
def studio(forked, site, monkeypatch):
    """A site that yt-dlp knows. `studio(path, extract)` says what it finds there."""
    pages = {}

    class Studio(InfoExtractor):
        def _real_extract(self, url):
            return pages[url](self)

    class StudioIE(Studio):
        _VALID_URL = rf"http://{site.host}/video/|studio:"
        _RETURN_TYPE = "video"

    class StudioListIE(Studio):
        _VALID_URL = rf"http://{site.host}/list/"
        _RETURN_TYPE = "playlist"

    def publish(path, extract):
        link = f"http://{site.host}{path}" if path.startswith("/") else path
        pages[link] = extract
        return link

    known = {"StudioIE": StudioIE, "StudioListIE": StudioListIE} | extractors.value
    monkeypatch.setattr(extractors, "value", known)
    return publish
