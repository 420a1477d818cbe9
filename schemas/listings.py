"""What a playlist, feed or folder holds, and which of it is wanted."""

from datetime import date
from typing import TypeVar

from pydantic import BaseModel

from schemas.records import Text

Bound = TypeVar("Bound", float, date)


class Listed(BaseModel):
    """One video, as far as it is known without opening it. None means not known."""

    link: str
    key: str | None = None  # the listing's own lasting name for it, such as a feed's guid
    title: Text | None = None
    seconds: float | None = None
    published: date | None = None


class Listing(BaseModel):
    videos: list[Listed]
    is_whole: bool = True  # False if it goes on past the limit


class Wanted(BaseModel, allow_inf_nan=False):
    """Filters. What is not known about a video never rules it out."""

    title: list[Text] = []  # it has one of these
    not_title: list[Text] = []  # and none of these
    min_duration: float | None = None
    max_duration: float | None = None
    since: date | None = None
    until: date | None = None

    def admits(self, video: Listed) -> bool:
        title = (video.title or "").casefold()
        has = [words.casefold() in title for words in self.title]
        return (
            (not title or not has or any(has))
            and not any(words.casefold() in title for words in self.not_title)
            and _within(self.min_duration, video.seconds, self.max_duration)
            and _within(self.since, video.published, self.until)
        )


def _within(least: Bound | None, value: Bound | None, most: Bound | None) -> bool:
    return value is None or ((least is None or least <= value) and (most is None or value <= most))
