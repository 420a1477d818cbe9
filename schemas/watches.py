"""Sources that are followed: channels, playlists, feeds and folders."""

from datetime import datetime

from pydantic import BaseModel

from schemas.listings import Wanted


class Watch(BaseModel):
    id: int
    source: str  # safe to show
    filters: Wanted
    every: int  # seconds
    last_success: datetime | None
    error: str | None  # of the last check
    added: int
    waiting: list[str]  # why files were left for a later check; the first few
