"""yt-dlp, set up to speak only HTTP, to bound what it reads, and to remember what went wrong."""

import os
import re
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.networking.exceptions import HTTPError, ProxyError, RequestError, TransportError
from yt_dlp.utils import determine_ext, sanitize_url

from schemas.errors import BadInputError, MatineeError
from workers.ingest import failures
from workers.ingest.feeds import VIDEO_ENDINGS, GenericIE
from workers.ingest.job import HEIGHT, Job
from workers.ingest.logins import Login, copy_of_cookies

_BLOCK_BYTES = 256 * 1024


class Browser(YoutubeDL):  # type: ignore[misc]
    def __init__(self, job: Job) -> None:
        self._job = job
        self.login = Login(job.link)
        # Why the latest request failed. yt-dlp often drops that, or keeps only its text.
        self.mishap: Exception | None = None
        self.is_saving = False
        super().__init__(_options(job))
        self.add_info_extractor(GenericIE())

    def build_request_director(self, handlers: Iterable[Any], preferences: Any = None) -> Any:
        # The guard sees the redirects of this handler alone, and nothing of what curl does.
        guarded = [handler for handler in handlers if handler.RH_KEY == "Requests"]
        return super().build_request_director(guarded, preferences)

    def urlopen(self, request: Any) -> Any:
        request = Request(request) if isinstance(request, str) else request
        if urlsplit(sanitize_url(request.url)).scheme not in ("http", "https"):
            raise BadInputError(failures.NOT_THE_WEB)
        request.headers.update(self.login.headers(request.url))
        self.mishap = None
        try:
            with _within(self._job.limits.stall_seconds):
                response = super().urlopen(request)
        except RequestError as error:
            self.mishap = self._blamed(error)
            if isinstance(error, HTTPError):
                self._bound(error.response)
                if self.is_saving and failures.throttled_seconds(error):
                    raise self.explain(error) from None  # or yt-dlp would ask again at once
            raise
        self._bound(response)
        return response

    def is_bare_file(self, url: str) -> bool:
        """Whether it names a video file on no site that yt-dlp knows. Finding that out is half
        of yt-dlp's start, since it compiles every site's pattern. Here only likely ones are."""
        if determine_ext(url).lower() not in VIDEO_ENDINGS:
            return False
        words = re.findall("[a-z]{3,}", (urlsplit(url).hostname or "").rpartition(".")[0])
        return not any(
            site.suitable(url)
            for site in self._ies.values()
            if any(word in str(site._VALID_URL).lower() for word in words if word != "www")
        )

    def explain(self, error: Exception) -> MatineeError | OSError:
        return failures.explain(error, self.mishap, self._job.link)

    def _blamed(self, error: RequestError) -> RequestError:
        """Where a proxy gave no answer at all, it is the first thing to check."""
        status = error.status if isinstance(error, HTTPError) else None
        is_unanswered = type(error) in (TransportError, ProxyError)
        if self._job.access.proxy and (
            is_unanswered or status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED
        ):
            return ProxyError(cause=error)
        return error

    def _bound(self, response: Any) -> None:
        response.read = partial(self._read, response.read)

    def _read(self, read: Callable[[int], bytes], amt: int | None = None) -> bytes:
        limits = self._job.limits
        if amt is not None:
            with _within(limits.stall_seconds):
                return read(amt)
        page = bytearray()
        while block := self._read(read, _BLOCK_BYTES):
            page += block
            if len(page) > limits.page_megabytes * 1e6:
                raise BadInputError(
                    f"The page or feed is larger than {limits.page_megabytes:g} MB. "
                    "Add the links of its videos instead."
                )
        return bytes(page)


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """A socket's own timeout starts again with each byte, so a trickle never reaches it."""
    if threading.current_thread() is not threading.main_thread():  # the only one with signals
        yield
        return
    signal.signal(signal.SIGALRM, _time_out)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _time_out(*_: object) -> None:
    raise TimeoutError


class _Silence:
    """yt-dlp's messages quote links, secrets and all."""

    def debug(self, message: str) -> None: ...

    warning = error = debug


def _options(job: Job) -> dict[str, Any]:
    return {
        "format": "bv*+ba/b",
        # H.264 is the quickest to decode.
        "format_sort": [f"res:{HEIGHT}", "vcodec:h264", "acodec:aac"],
        "noplaylist": not job.only_list,
        # Each of these would otherwise pass off a part as the whole.
        "skip_unavailable_fragments": False,
        "dynamic_mpd": False,
        "extractor_args": {"youtube": {"raise_incomplete_data": ["true"]}},
        "retries": 2,
        "fragment_retries": 2,
        "socket_timeout": job.limits.stall_seconds / 2,  # leaves time for a host's next address
        "buffersize": _BLOCK_BYTES,
        "noresizebuffer": True,
        "cookiefile": job.access.cookies and copy_of_cookies(job.access.cookies),
        # Never the environment's, which the guard would not expect.
        "proxy": job.access.proxy or "",
        "ffmpeg_location": os.devnull,
        "hls_prefer_native": True,
        "paths": {"home": str(job.folder)},
        "cachedir": False,
        "noprogress": True,
        "logger": _Silence(),
    }
