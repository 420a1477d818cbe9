"""Dissolves: stretches whose frames are a mix of the two unrelated pictures at their ends.

A mix has two marks that motion lacks. It lies on the straight line between its ends, and its edges
fade in a known way: at the middle, each picture keeps a quarter of its edges' energy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.video.shots.frames import Frame
from workers.video.shots.mismatch import UNRELATED, mismatch
from workers.video.shots.transition import Transition

Indices = NDArray[np.intp]

SPAN_SECONDS = (0.0, 0.15, 0.25, 0.4, 0.6, 0.85, 1.2, 1.7, 2.4)  # 0 tries a single mixed frame
PROBES = np.array([[0.25], [0.5], [0.75]])  # where in a span the frames are checked
MIN_DISTANCE = 4.0  # between the ends' layouts, root mean square
DETAIL_WEIGHT = 0.5
MAX_MISFIT = 0.22
MAX_DETAIL_KEPT = 0.75  # half is kept at the middle of a true mix
RAMP_GRID = 32  # the most starts and ends tried for one dissolve
CONTEXT_SHARE = 0.75  # how far beyond a span its dissolve may reach, as a share of its length
MIN_CONTEXT_SECONDS = 0.2


@dataclass(frozen=True, order=True)
class _Span:
    misfit: float
    first: int
    last: int


def find_dissolves(frames: Sequence[Frame]) -> list[Transition]:
    """Searches frames that hold no other transition."""
    times = np.array([frame.time for frame in frames])
    details = np.array([frame.detail for frame in frames])
    layouts = np.array([frame.layout.ravel() for frame in frames], np.float32)
    distances = _squared_distances(layouts)
    spans = [span for s in SPAN_SECONDS for span in _mixed_spans(times, details, distances, s)]
    dissolves = []
    taken = np.zeros(len(frames), bool)
    for span in sorted(spans):
        if taken[span.first : span.last + 1].any():
            continue
        if mismatch(frames[span.first], frames[span.last]) >= UNRELATED:
            first, last = _fit_ramp(times, distances, span)
            dissolves.append(Transition(frames[first + 1].time, frames[last].time, "dissolve"))
            taken[min(first, span.first) : max(last, span.last) + 1] = True
    return dissolves


def _squared_distances(layouts: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = layouts - layouts.mean(axis=0)
    products = centred @ centred.T / layouts.shape[1]
    return np.asarray(products.diagonal() + products.diagonal()[:, None] - 2 * products)


def _mixed_spans(
    times: NDArray[np.float64],
    details: NDArray[np.float64],
    distances: NDArray[np.float32],
    seconds: float,
) -> list[_Span]:
    """Tries a span of this length at every frame, and keeps those that look like a mix."""
    first = np.arange(len(times))
    last = np.maximum(times.searchsorted(times + seconds), first + 2)
    first, last = first[last < len(times)], last[last < len(times)]
    distinct = distances[first, last] >= MIN_DISTANCE**2
    first, last = first[distinct], last[distinct]

    probe = np.rint(first + PROBES * (last - first)).astype(np.intp).clip(first + 1, last - 1)
    new = (times[probe] - times[first]) / (times[last] - times[first])
    old = 1 - new
    # Stewart's theorem gives each probe's distance from the ideal mix without forming that mix.
    off_line = old * distances[probe, first] + new * distances[probe, last]
    off_line = off_line / distances[first, last] - old * new
    expected_detail = old**2 * details[first] + new**2 * details[last]
    off_detail = np.abs(np.log1p(details[probe]) - np.log1p(expected_detail))
    misfit = (off_line + DETAIL_WEIGHT * off_detail).mean(axis=0)
    dips = details[probe] < MAX_DETAIL_KEPT * (old * details[first] + new * details[last])

    mixed = (misfit < MAX_MISFIT) & dips[len(PROBES) // 2]
    return list(map(_Span, misfit[mixed].tolist(), first[mixed].tolist(), last[mixed].tolist()))


def _fit_ramp(
    times: NDArray[np.float64], distances: NDArray[np.float32], span: _Span
) -> tuple[int, int]:
    """Finds the last pure frame before a dissolve and the first after it.

    The span may be only a part of the dissolve, or overshoot it. Progress from its first picture
    to its last is flat, then rises, then is flat: this picks the ramp that correlates best.
    """
    start, end = times[span.first], times[span.last]
    context = max(MIN_CONTEXT_SECONDS, (end - start) * CONTEXT_SHARE)
    near = np.flatnonzero((times >= start - context) & (times <= end + context))
    progress = distances[near, span.first] - distances[near, span.last]

    middle = (span.first + span.last) // 2
    firsts, lasts = _thinned(near[near < middle]), _thinned(near[near > middle])
    starts, ends = times[firsts, None, None], times[lasts, None]
    ramps = ((times[near] - starts) / (ends - starts)).clip(0, 1)
    ramps -= ramps.mean(axis=2, keepdims=True)
    fits = ramps @ progress / np.linalg.norm(ramps, axis=2)
    row, column = np.unravel_index(fits.argmax(), fits.shape)
    return int(firsts[row]), int(lasts[column])


def _thinned(indices: Indices) -> Indices:
    return indices[:: 1 + len(indices) // RAMP_GRID]
