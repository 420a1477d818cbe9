"""One unbroken time from timestamps that start again where two recordings were joined."""

_LONGEST_STEP_BACK = 1.0


class Clock:
    def __init__(self, longest_gap: float) -> None:
        self._longest_gap = longest_gap
        self._last: tuple[float, float] | None = None  # a frame's start and end
        self.shift = 0.0

    def follow(self, stamp: float, length: float) -> float:
        """The time of the next frame, which lasts `length` seconds."""
        if self._last:
            start, end = self._last
            if not start - _LONGEST_STEP_BACK <= stamp <= end + self._longest_gap:
                self.shift += end - stamp
        self._last = stamp, stamp + length
        return stamp + self.shift
