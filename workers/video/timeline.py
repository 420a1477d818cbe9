"""What the decode pass learns about a trailer: its shape and its shots."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from schemas.findings import Kind
from workers.arrays import Array, Arrays
from workers.video.resizing import Size
from workers.video.shots import Transition


@dataclass(frozen=True)
class Timeline:
    kind: Kind
    size: Size
    duration: float
    transitions: list[Transition]
    is_black: list[bool]  # by shot

    @property
    def edges(self) -> Array:
        """Where the shots start, and where the last one ends."""
        return np.array([0, *(each.midpoint for each in self.transitions), self.duration])

    def to_arrays(self) -> Arrays:
        return {
            "kind": np.array(self.kind.value),
            "size": np.array(self.size),
            "duration": np.array(self.duration),
            "transition_times": np.array([astuple(each)[:2] for each in self.transitions]),
            "transition_kinds": np.array([each.kind for each in self.transitions]),
            "is_black": np.array(self.is_black),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stored = {name: array.tolist() for name, array in arrays.items()}
        pairs = zip(stored["transition_times"], stored["transition_kinds"], strict=True)
        return cls(
            Kind(stored["kind"]),
            tuple(stored["size"]),
            stored["duration"],
            [Transition(start, end, kind) for (start, end), kind in pairs],
            stored["is_black"],
        )
