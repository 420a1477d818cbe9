"""Links as they are compared and as they are shown."""

import re
from urllib.parse import urlsplit

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
# Sites call their tokens anything, so only the values that merely name a video are shown.
_SECRET_PARAMETER = re.compile(r"(?P<name>[?&;#](?!(?:v|id|list|index|t)=)[\w.-]+=)[^&\s]*")


def is_link(text: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]*://", text, re.IGNORECASE) is not None


def without_secrets(text: str) -> str:
    """Hide the passwords and tokens of any links in `text`."""
    return _SECRET_PARAMETER.sub(r"\g<name>***", _CREDENTIALS.sub("", text))


def canonical(link: str) -> str:
    """The same text for spellings that must lead to the same place."""
    parts = urlsplit(link)
    host = parts.netloc.rpartition("@")[2].lower()
    return parts._replace(netloc=host).geturl()
