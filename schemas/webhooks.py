"""Addresses that Matinee tells of what has happened.

Every command imports this as it starts, so it does without pydantic.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from urllib.parse import urlsplit


class Event(StrEnum):
    TRAILER_DONE = "trailer.done"
    TRAILER_FAILED = "trailer.failed"
    TRAILER_REMOVED = "trailer.removed"
    MODEL_SWAPPED = "model.swapped"
    TRAINING_FAILED = "training.failed"


@dataclass(frozen=True)
class Webhook:
    id: int
    url: str  # only its site
    events: list[Event]
    waiting: int
    dropped: int  # events that were given up
    last_success: datetime | None
    error: str | None


@dataclass(frozen=True)
class NewWebhook(Webhook):
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Endpoint:
    """All that it takes to send to a webhook."""

    id: int
    url: str = field(repr=False)
    secret: str = field(repr=False)
    allow_hosts: list[str]


@dataclass(frozen=True)
class Message:
    id: str  # the same in each attempt
    type: str
    timestamp: datetime  # of the event
    data: dict[str, Any]


def site_only(url: str) -> str:
    """A webhook's very path is often its token."""
    parts = urlsplit(url)
    rest = "/***" if parts.path.strip("/") or parts.query else ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{rest}"
