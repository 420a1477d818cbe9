"""What the analysers say about a shot and about a whole trailer."""

from bisect import bisect_right
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

Figure = Annotated[float, AfterValidator(lambda value: round(value, 4))]
Box = tuple[Figure, Figure, Figure, Figure]  # x1, y1, x2, y2, as shares of the displayed frame


class Kind(StrEnum):
    VIDEO = "video"
    STILL = "still"


class Mark(StrEnum):
    """Why a shot says nothing about the film, and so stays out of the pooled features."""

    BLACK = "black"
    CARD = "card"  # a title card or a logo


class Author(StrEnum):
    EDITOR = "editor"
    HOUSE_STYLE = "house style"  # the captioner that learnt from the team's own
    COMPOSED = "composed"  # from the shot's people, objects and action


class Label(BaseModel):
    label: str
    score: Figure


class Genre(Label, from_attributes=True):
    likely: bool | None = None  # whether it passes its threshold; only a trained model has one


class Detection(Label):
    box: Box
    time: Figure


class Face(BaseModel):
    face: int = 0  # its id, by which an editor confirms or rejects a name
    box: Box
    time: Figure


class Appearance(Face):
    name: str
    score: Figure
    confirmed: bool = False  # by an editor


class CastMember(BaseModel):
    name: str
    description: str | None
    seconds: Figure  # the length of the shots that they are seen in
    share: Figure
    shots: list[int]  # counting from 0


class ScreenTime(Label):
    seconds: Figure
    share: Figure


class Swatch(BaseModel):
    hex: str
    share: Figure


class Histogram(BaseModel):
    red: list[Figure]
    green: list[Figure]
    blue: list[Figure]


class Colour(BaseModel):
    histogram: Histogram
    palette: list[Swatch]
    brightness: Figure
    contrast: Figure
    saturation: Figure


class Motion(BaseModel):
    """Speeds are in picture widths a second."""

    magnitude_histogram: list[Figure]
    direction_histogram: list[Figure]  # clockwise from rightwards
    camera: Figure
    subject: Figure
    pan: Figure  # positive when the camera turns right
    tilt: Figure  # positive when it turns up
    zoom: Figure  # growth a second; positive when it moves in


class Pacing(BaseModel):
    shots_per_minute: Figure
    median_shot_length: Figure
    curve: list[Figure]  # the mean shot length in each of ten equal parts of the trailer


class Shot(BaseModel):
    # A new analyser's findings pass through without being named here.
    model_config = ConfigDict(extra="allow")

    start: Figure
    end: Figure
    transition: Literal["cut", "dissolve", "fade"] | None  # how it begins; None for the first
    keyframe: str  # its key in the bucket
    mark: Mark | None = None
    colour: Colour | None = None
    motion: Motion | None = None
    objects: list[Detection] = []
    actions: list[Label] = []
    people: list[Appearance] = []  # best first
    unknown_faces: list[Face] = []
    faces: int = 0  # of a useful size, named or not
    caption: str | None = None
    caption_source: Author | None = None

    @property
    def names(self) -> list[str]:
        """From left to right, as captions name people."""
        return list(dict.fromkeys(e.name for e in sorted(self.people, key=lambda e: e.box[0])))

    def holds(self, time: float) -> bool:
        """A time that someone gives may lie in no shot. A still has no length, but holds 0."""
        return self.start <= time < self.end or time == self.start


class Analysis(BaseModel):
    model_config = ConfigDict(extra="allow")

    duration: Figure | None = None
    width: int | None = None
    height: int | None = None
    predicted_genres: list[Genre] = []
    colour: Colour | None = None
    motion: Motion | None = None
    pacing: Pacing | None = None
    objects: list[ScreenTime] = []
    actions: list[Label] = []
    shots: list[Shot] = []

    def shot_at(self, time: float) -> int:
        """The number, from 0, of the shot of one of its own frames. The end is in the last."""
        started = bisect_right(self.shots, round(time, 4), key=lambda shot: shot.start)
        return max(started - 1, 0)
