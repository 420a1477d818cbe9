"""What a browser is given to play."""

from typing import Literal

from pydantic import BaseModel

Readiness = Literal["ready", "preparing", "failed"]


class Playback(BaseModel):
    state: Readiness
    key: str | None = None  # in the bucket
    media_type: str | None = None
    size: int | None = None  # in bytes
    error: str | None = None
