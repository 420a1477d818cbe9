"""What the captioner learns from, and is judged on."""

from collections.abc import Sequence
from dataclasses import dataclass

from schemas.learning import Split
from workers.arrays import Array


@dataclass(frozen=True)
class Example:
    """One picture."""

    grid: Array
    captions: Sequence[str]  # slotted
    split: Split
