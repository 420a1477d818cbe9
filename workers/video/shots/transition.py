"""What the shot finder reports."""

from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True)
class Transition:
    """The passage from one shot to the next, in seconds.

    A cut starts and ends at the new shot's first frame. The other kinds span the blend.
    """

    start: float
    end: float
    kind: Literal["cut", "dissolve", "fade"]

    @classmethod
    def cut(cls, time: float) -> Self:
        return cls(time, time, "cut")

    @property
    def midpoint(self) -> float:
        return (self.start + self.end) / 2
