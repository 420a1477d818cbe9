"""Who may use the web app and the API."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel


class Credential(StrEnum):
    TOKEN = "token"  # for a program
    LINK = "link"  # opens a session
    SESSION = "session"  # a browser's cookie


class Holder(BaseModel):
    name: str
    can_write: bool


class Access(Holder):
    """All that one name holds."""

    created_at: datetime
    has_token: bool
    sessions: int


class Grant(Holder):
    """Shown once."""

    token: str | None = None
    link: str | None = None
