"""What a family of face models has to offer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from workers.arrays import Array


class Outline(NamedTuple):
    """A face in a picture, in its pixels."""

    corners: Array  # x1, y1, x2, y2, which may lie outside the picture
    landmarks: Array | None = None  # x and y of each, where the detector gives them


class Recogniser(ABC):
    FAMILY: ClassVar[str]
    FILES: ClassVar[tuple[str, ...]]
    LIMIT: ClassVar[float]  # the greatest Euclidean distance between vectors of one person

    @abstractmethod
    def __init__(self, files: Sequence[Path]) -> None:
        """They come in the order of FILES."""

    @abstractmethod
    def detect(self, rgb: Array) -> list[Outline]: ...

    @abstractmethod
    def embed(self, rgb: Array, face: Outline) -> Array:
        """Align the face, and give its vector."""
