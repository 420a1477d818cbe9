"""From yt-dlp's exceptions to a reason that anyone can act on, and whether to try again."""

import re
from collections.abc import Iterator
from http import HTTPStatus

from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError
from yt_dlp.utils import ContentTooShortError, ExtractorError, GeoRestrictedError, UnsupportedError

from schemas.errors import BadInputError, MatineeError, PassingError
from schemas.links import without_secrets

_THROTTLED_SECONDS = 300
_LONGEST_WAIT_SECONDS = 6 * 3600


def explain(error: BaseException, host: str) -> MatineeError:
    for cause in reversed(list(_causes(error))):
        match cause:
            case MatineeError():
                return cause
            case HTTPError():
                return _explain_status(cause, host)
            case UnsupportedError():
                return BadInputError(
                    "No video was found on this web page. Add the link of the video itself."
                )
            case GeoRestrictedError():
                return BadInputError("The site does not show this video in this country.")
            case CertificateVerifyError():
                return BadInputError(f"The security certificate of {host} is not valid.")
            case TransportError() | ContentTooShortError():
                return _broken_off(host)
    said = _plain(error)
    # While it downloads, yt-dlp keeps only the text of an error.
    if re.search(r"Got error|fragment \d+ not found", said):
        return _broken_off(host)
    if re.search(r"not a bot|try again later|rate.?limit", said, re.IGNORECASE):
        return _throttled(host, _THROTTLED_SECONDS)
    if any(isinstance(cause, ExtractorError) and cause.expected for cause in _causes(error)):
        return BadInputError(f"{host} will not give this video: {said}")
    return PassingError(f"The download failed: {said}. Upgrading yt-dlp may help.")


def _explain_status(error: HTTPError, host: str) -> MatineeError:
    status = error.status
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        asked = error.response.headers.get("Retry-After", "")
        return _throttled(host, int(asked) if asked.isdecimal() else _THROTTLED_SECONDS)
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


def _broken_off(host: str) -> PassingError:
    return PassingError(
        f"{host} could not be reached, or broke off the download. "
        "Check that the link opens in a browser, then retry."
    )


def _throttled(host: str, seconds: int) -> PassingError:
    reason = f"{host} is limiting how much can be downloaded. Retry later."
    return PassingError(reason, min(seconds, _LONGEST_WAIT_SECONDS))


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


def _plain(error: BaseException) -> str:
    line = str(error).partition("\n")[0]
    line = re.sub(r"^(ERROR: )?(\[[^]]*\] ([^:\s]*: )?)?|; please report.*", "", line)
    return without_secrets(line).rstrip(". ")
