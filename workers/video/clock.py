"""One unbroken time from timestamps that start again where two recordings were joined."""

_LONGEST_STEP_BACK = 1.0


class Clock:
    def __init__(self, longest_gap: float) -> None:
        self._longest_gap = longest_gap
        self._expected: float | None = None
        self.shift = 0.0

    def follow(self, stamp: float, length: float) -> float:
        """The time of the next frame, which lasts `length` seconds."""
        if self._expected is not None:
            gap = stamp - self._expected
            if not -_LONGEST_STEP_BACK - length <= gap <= self._longest_gap:
                self.shift -= gap
        self._expected = stamp + length
        return stamp + self.shift
