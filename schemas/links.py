"""Links as they are compared and as they are shown."""

import re
from urllib.parse import urlsplit

# People paste passwords unescaped, so after `name:` anything but a port runs on to the host.
_CREDENTIALS = re.compile(
    r"(?<=://)(?:[^\s/?#:\[]*:(?!\d*(?:[/?#\s]|$)).{0,256}?@(?=[\w.:\[\]-]+(?![^/?#\s'\"),]))"
    r"|[^\s/?#]*@)"
    r"|(?<!\S)[\w.-]+:[^\s/]+@(?=[\w.:-]+/)"
)
# Sites call their tokens anything, so only the values that merely name a video are shown.
_SECRET_VALUE = re.compile(r"([?&;#](?!(?:v|id|list|index|t)=)[^\s=?&;#]+=)[^&\s]*")
_PATH_AND_QUERY = re.compile(r"(://[^\s?#]*|/[^\s/?]*(?=\?))(\S*)")
_NAMELESS_TOKEN = re.compile(r"(?<=[?&#])[^=?&#]+=*(?=[?&#]|$)")

# Most links have nothing to tidy, and this is ten times as quick as `urlsplit`.
_TIDY = re.compile(r"https?://([a-z0-9.-]+)(?::[0-9]+)?/[^\s?#]*(?:\?[^\s#]+)?")
_YOUTUBE_HOST = re.compile(r"(?:.+\.)?(?:youtube(?:-nocookie|kids)?\.com|youtu\.be)")
_YOUTUBE_VIDEO = re.compile(
    r"(?:youtu\.be/|[^/]+/(?:(?:embed|shorts|live|v|e|watch)/|(?:watch\w*/?)?\?(?:.*?&)??v=))"
    r"(?!videoseries|live_stream)([\w-]{11})(?![\w-])",
    re.ASCII,
)


def is_link(text: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]*://", text, re.IGNORECASE) is not None


def without_secrets(text: str) -> str:
    """Hide the passwords and tokens of any links in `text`."""
    text = _CREDENTIALS.sub("", text)
    text = _PATH_AND_QUERY.sub(lambda link: link[1] + _NAMELESS_TOKEN.sub("***", link[2]), text)
    return _SECRET_VALUE.sub(r"\1***", text)


def site_of(link: str) -> str:
    """The name under which the link's host is rate-limited."""
    host = _plain_host(tidy[1] if (tidy := _TIDY.fullmatch(link)) else urlsplit(link).hostname)
    return "youtube.com" if _YOUTUBE_HOST.fullmatch(host) else host


def canonical(link: str) -> str:
    """The same text for spellings that must lead to the same place."""
    if "youtu" not in link and _TIDY.fullmatch(link):
        return link
    parts = urlsplit(link)
    netloc = parts.netloc.rpartition("@")[2].lower()
    if "youtu" in netloc and _YOUTUBE_HOST.fullmatch(host := _plain_host(parts.hostname)):
        video = _YOUTUBE_VIDEO.match(f"{host}{parts.path or '/'}?{parts.query}")
        if video:
            return f"https://www.youtube.com/watch?v={video[1]}"
    return parts._replace(netloc=netloc).geturl()


def _plain_host(host: str | None) -> str:
    return (host or "").rstrip(".").removeprefix("www.")
