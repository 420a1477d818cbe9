"""Timing a question that is asked many times."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from benchmarks import report


def header() -> None:
    report.header("Milliseconds", "First", "Median", "95th percentile")


def timed(name: str, ask: Callable[[], object], times: int) -> float:
    """The 95th percentile in milliseconds, after the first."""
    taken = []
    for _ in range(1 + times):
        began = perf_counter()
        ask()
        taken.append(1000 * (perf_counter() - began))
    median, high = np.percentile(taken[1:], [50, 95])
    report.row(name, *(f"{each:.0f}" for each in (taken[0], median, high)))
    return float(high)
