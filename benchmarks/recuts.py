"""Re-edits videos, as a trailer house and then a re-uploader would, and knows what went where."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np

from workers.arrays import Array
from workers.video import bars
from workers.video.reader import Video

BLACK, CARD = "black", "card"
_REEL_SIDE = 480
_PIECES = 14
_SHORTEST, _LONGEST = 1, 6  # seconds of a piece


@dataclass(frozen=True)
class Reel:
    """A video's frames, held as JPEG."""

    frames: list[Array]
    times: Array
    is_black: Array
    duration: float

    @classmethod
    def read(cls, path: Path) -> Self:
        video, frames, times, is_black = Video(path), [], [], []
        for whole in video:
            picture = whole.reduced(_REEL_SIDE)
            frames.append(cv2.imencode(".jpg", picture.rgb(picture.fit(_REEL_SIDE)))[1])
            times.append(picture.time)
            is_black.append(bars.is_black(bars.lit_pixels([picture])))
        return cls(frames, np.array(times), np.array(is_black), video.duration)

    def numbers(self, times: Array) -> Array:
        return np.asarray(np.maximum(np.searchsorted(self.times, times, "right") - 1, 0))

    def play(self, times: Array) -> Iterator[Array]:
        for number in self.numbers(times):
            yield np.asarray(cv2.imdecode(self.frames[number], cv2.IMREAD_COLOR))


@dataclass(frozen=True)
class Piece:
    source: str  # a reel's name, BLACK or CARD
    start: float  # in the source
    seconds: float


@dataclass(frozen=True)
class Look:
    size: tuple[int, int]
    rate: int
    crf: int
    is_stretched: bool = False  # and otherwise, black bars fill the frame
    logo_corner: int | None = None

    @classmethod
    def drawn(cls, chance: random.Random) -> Self:
        return cls(
            chance.choice([(320, 240), (426, 240), (480, 360), (640, 360), (480, 200)]),
            chance.choice([15, 24, 25, 30]),
            chance.randint(23, 34),
            is_stretched=chance.random() < 0.25,
            logo_corner=chance.randrange(4),
        )


def drawn_pieces(reels: Mapping[str, Reel], chance: random.Random) -> list[Piece]:
    """From anywhere in these reels, whatever their shots, with black and cards in between."""
    pieces: list[Piece] = []
    while len(pieces) < _PIECES:
        name = chance.choice(list(reels))
        seconds = _SHORTEST * (_LONGEST / _SHORTEST) ** chance.random()
        start = chance.uniform(0, reels[name].duration - seconds)
        if chance.random() < 0.1:
            pieces.append(Piece(chance.choice([BLACK, CARD]), 0, chance.uniform(0.3, 2)))
        elif not any(p.source == name and -seconds < start - p.start < p.seconds for p in pieces):
            pieces.append(Piece(name, start, seconds))
    return pieces


def edges(pieces: Sequence[Piece]) -> Array:
    return np.cumsum([0, *(piece.seconds for piece in pieces)])


def render(path: Path, pieces: Sequence[Piece], reels: Mapping[str, Reel], look: Look) -> Path:
    def frames() -> Iterator[Array]:
        for piece, start in zip(pieces, edges(pieces), strict=False):
            first, last = np.ceil(np.array([start, start + piece.seconds]) * look.rate)
            times = np.arange(first, last) / look.rate - start + piece.start
            if piece.source in reels:
                yield from reels[piece.source].play(times)
            else:
                yield from [_card("COMING SOON" if piece.source == CARD else "")] * len(times)

    return encode(path, frames(), look)


def encode(path: Path, frames: Iterable[Array], look: Look) -> Path:
    with av.open(path, "w") as container:
        options = {"preset": "superfast", "crf": str(look.crf), "threads": "1"}
        stream = container.add_stream("libx264", look.rate, options)
        stream.width, stream.height = look.size
        for rgb in frames:
            planes = cv2.cvtColor(_framed(rgb, look), cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes.astype(np.uint8), "yuv420p")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def _card(words: str) -> Array:
    card = np.zeros((270, 480, 3), np.uint8)
    return cv2.putText(card, words, (90, 148), cv2.FONT_HERSHEY_DUPLEX, 1.4, (235, 235, 235), 2)


def _framed(rgb: Array, look: Look) -> Array:
    width, height = look.size
    scale = min(width / rgb.shape[1], height / rgb.shape[0])
    fitted = round(rgb.shape[1] * scale), round(rgb.shape[0] * scale)
    across, down = look.size if look.is_stretched else fitted
    frame = np.zeros((height, width, 3), np.uint8)
    left, top = (width - across) // 2, (height - down) // 2
    frame[top : top + down, left : left + across] = cv2.resize(rgb, (across, down))
    if look.logo_corner is not None:
        corner = frame[:: 1 if look.logo_corner // 2 else -1, :: 1 if look.logo_corner % 2 else -1]
        corner[height // 25 : height // 6, width // 30 : width // 5] = 250, 240, 200
    return frame
