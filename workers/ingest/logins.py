"""The ways to log in to a site: a password in the link, and a file of cookies."""

import io
from base64 import b64encode
from contextlib import redirect_stderr
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from yt_dlp.cookies import YoutubeDLCookieJar

from schemas.errors import BadInputError, PassingError
from workers.ingest.failures import NOT_THE_WEB


class Login:
    """A link's user and password. They hold for its whole server, and for no other.

    Left to itself, yt-dlp loses them at a redirect and before a stream's fragments.
    """

    def __init__(self, link: str) -> None:
        try:
            parts = urlsplit(link)
        except ValueError:  # its message may quote the password
            raise BadInputError(NOT_THE_WEB) from None
        self._credentials, _, host = parts.netloc.rpartition("@")
        self._home = parts._replace(netloc=host.lower())
        self.bare_link = self._home.geturl()

    def headers(self, url: str) -> dict[str, str]:
        if not self._holds_for(url):
            return {}
        user, _, password = self._credentials.partition(":")
        pair = unquote_to_bytes(f"{user}:{password}")
        return {"Authorization": f"Basic {b64encode(pair).decode()}"}

    def added_to(self, url: str) -> str:
        return url.replace("://", f"://{self._credentials}@", 1) if self._holds_for(url) else url

    def _holds_for(self, url: str) -> bool:
        if not self._credentials:
            return False
        parts = urlsplit(url)
        is_home = parts.netloc.lower() == self._home.netloc
        return is_home and parts.scheme in (self._home.scheme, "https")


def copy_of_cookies(file: Path) -> io.StringIO:
    """yt-dlp rewrites what it is given, and a copy on disk could outlive a crash."""
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise PassingError(
            f"The cookie file {file} cannot be read: {error.strerror}. Check MATINEE_COOKIES."
        ) from None
    if not _are_cookies(text):
        raise PassingError(
            f"{file} is not a cookie file in the Netscape format. Export it from the browser "
            "again, or change MATINEE_COOKIES."
        )
    return io.StringIO(text)


def _are_cookies(text: str) -> bool:
    # yt-dlp skips a bad line and prints it, with the secret in it.
    with redirect_stderr(io.StringIO()) as complaints:
        try:
            YoutubeDLCookieJar(io.StringIO(text)).load()
        except OSError:
            return False
    return not complaints.getvalue()
