"""From yt-dlp's exceptions to a reason that anyone can act on, and whether to try again."""

import errno
import os
import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from requests.exceptions import InvalidSchema, InvalidURL
from urllib3.exceptions import LocationValueError
from yt_dlp.networking.exceptions import (
    CertificateVerifyError,
    HTTPError,
    ProxyError,
    TransportError,
)
from yt_dlp.utils import ContentTooShortError, ExtractorError, GeoRestrictedError, UnsupportedError

from schemas.errors import BadInputError, MatineeError, PassingError
from schemas.links import without_secrets

NOT_THE_WEB = "The link leads to an address that is not a web link. Find another copy."
NO_VIDEO = "No video was found on this web page. Add the link of the video itself."
ENDLESS_REDIRECTS = "The link redirects without end. Check that it opens in a browser."

_REFUSALS = (400, 401, 403, 404)
_THROTTLED_SECONDS = 300
_LONGEST_WAIT_SECONDS = 6 * 3600


def explain(error: Exception, mishap: Exception | None, link: str) -> MatineeError | OSError:
    """`mishap` is why the last request before the error failed, if it did."""
    host = urlsplit(without_secrets(link)).hostname or "The server"
    causes = list(_causes(error))
    is_expected = any(map(_is_sites_reason, causes))
    is_refusal = isinstance(mishap, HTTPError) and mishap.status in _REFUSALS
    if mishap and not (is_refusal and is_expected):  # then the site's own words say more
        causes += _causes(mishap)

    def among(*kinds: type) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    for cause in causes:
        if isinstance(cause, MatineeError):
            return cause
    if among(GeoRestrictedError):
        return BadInputError("The site does not show this video in this country.")
    if among(ProxyError):
        return PassingError(
            f"The proxy does not answer, or would not connect to {host}. Check MATINEE_PROXY."
        )
    for cause in causes:
        if isinstance(cause, HTTPError):
            return _explain_status(cause, host)
    if among(InvalidSchema, InvalidURL, LocationValueError):
        return BadInputError(NOT_THE_WEB)
    if among(CertificateVerifyError):
        return BadInputError(f"The security certificate of {host} is not valid.")
    if among(TransportError, ContentTooShortError, TimeoutError):
        return broken_off(host)
    if among(UnsupportedError):
        return BadInputError(NO_VIDEO)
    return _explain_words(_plain(error, link), host, is_expected)


def throttled_seconds(error: HTTPError) -> float:
    """How long the server wants to be left alone, or 0 if its answer is not about that."""
    asked = (error.response.get_header("Retry-After") or "").strip()
    is_busy = error.status == HTTPStatus.SERVICE_UNAVAILABLE and asked
    if error.status != HTTPStatus.TOO_MANY_REQUESTS and not is_busy:
        return 0
    seconds: float = _THROTTLED_SECONDS
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        seconds = float(asked)
    elif until := _moment(asked):
        # By the server's own clock, which may not agree with ours.
        seconds = until - (_moment(error.response.get_header("Date")) or time.time())
    return min(max(seconds, 1), _LONGEST_WAIT_SECONDS)


def broken_off(host: str) -> PassingError:
    return PassingError(
        f"{host} could not be reached, stalled, or broke off the download. "
        "Check that the link opens in a browser, then retry."
    )


def _is_sites_reason(error: BaseException) -> bool:
    is_expected = isinstance(error, ExtractorError) and error.expected
    return is_expected and not isinstance(error, UnsupportedError)


def _explain_status(error: HTTPError, host: str) -> MatineeError:
    status = error.status
    if seconds := throttled_seconds(error):
        return _throttled(host, seconds)
    if error.redirect_loop:
        return BadInputError(ENDLESS_REDIRECTS)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return PassingError(f"{host} has a fault of its own (HTTP {status}). Retry later.")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return BadInputError(
            f"{host} refused access (HTTP {status}). The video is private, or the link has "
            "expired. Ask for a public link, or add the file."
        )
    return BadInputError(
        f"The link is dead: {host} found nothing there (HTTP {status}). "
        "Check the link, or find another copy."
    )


def _explain_words(said: str, host: str, is_expected: bool) -> MatineeError:
    # While it downloads, yt-dlp keeps only the text of an error.
    if re.search(r"Got error|fragment \d+ not found|Did not get any data|file is empty", said):
        return broken_off(host)
    if re.search(r"not a bot|captcha|try again later|rate.?limit", said, re.IGNORECASE):
        return _throttled(host, _THROTTLED_SECONDS)
    if is_expected:
        return BadInputError(f"{host} will not give this video: {said}")
    return PassingError(f"The download failed: {said}. Upgrading yt-dlp may help.")


def _throttled(host: str, seconds: float) -> PassingError:
    return PassingError(f"{host} is limiting how much can be downloaded. Retry later.", seconds)


def _moment(http_date: str | None) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(http_date)) else None
    except (ValueError, OverflowError):
        return None


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and all behind it, outermost first, in each of the ways that libraries wrap one."""
    found = [error]
    for each in found:
        yield each
        wrapped = getattr(each, "exc_info", None) or ()
        behind = [*wrapped, getattr(each, "cause", None), each.__cause__, *each.args]
        for cause in [*behind, each.__context__]:
            if isinstance(cause, BaseException) and cause not in found:
                found.append(cause)


def _plain(error: BaseException, link: str) -> str:
    line = str(error).partition("\n")[0] or type(error).__name__
    line = re.sub(r"^(ERROR: )?(\[[^]]*\] ([^:\s]*: )?)?|; please report.*", "", line)
    # yt-dlp and the site may quote a token apart from its link.
    word = re.compile(r"[\w-]{6,}")
    shown = without_secrets(link)
    secrets = {*word.findall(f"{link} {unquote(link)}")} - {*word.findall(shown)}
    line = word.sub(lambda each: "***" if each[0] in secrets else each[0], without_secrets(line))
    return line[:500].rstrip(". ")
