"""What the decode pass learns about a trailer: its shape and its shots."""

from dataclasses import astuple, dataclass, field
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
    keyframe_times: list[float] = field(default_factory=list)  # by shot, where they are known

    @property
    def edges(self) -> Array:
        """Where the shots start, and where the last one ends."""
        return np.array([0, *(each.midpoint for each in self.transitions), self.duration])

    def keyframe_time(self, shot: int) -> float:
        """A moment within the shot: its keyframe's, or else the middle."""
        start, end = self.edges[shot : shot + 2].tolist()
        if not self.keyframe_times:
            return float(start + end) / 2
        return float(max(self.keyframe_times[shot], start))  # a held frame may come from before

    def to_arrays(self) -> Arrays:
        return {
            "kind": np.array(self.kind.value),
            "size": np.array(self.size),
            "duration": np.array(self.duration),
            "transition_times": np.array([astuple(each)[:2] for each in self.transitions]),
            "transition_kinds": np.array([each.kind for each in self.transitions]),
            "is_black": np.array(self.is_black),
            "keyframe_times": np.array(self.keyframe_times),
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
            stored.get("keyframe_times", []),
        )
