"""What two trailers share, and whether they are the same cut."""

from collections.abc import Iterator, Sequence

import numpy as np

from schemas.footage import Sharing, Span
from workers.arrays import Array, unit
from workers.footage.alignment import Run, align, stretches
from workers.footage.fingerprint import DIMENSIONS, TICKS_PER_SECOND, VIEWS, Fingerprint, quantised

_COPY_SHARE = 0.9
_COPY_GIST = 0.8  # the least cosine between the gists of two copies
_SLIP = 2  # ticks by which one span's offset may drift
_BRIDGE = 5  # ticks of a flash or a dissolve, over which a span goes on


def compare(own: Fingerprint, other: Fingerprint) -> Sharing:
    runs = align(own, other)
    # A card that was recognised in one of the two is a card in both.
    own_counted, other_counted = own.counted.copy(), other.counted.copy()
    for run in runs:
        both = own.counted[run.own] & other.counted[run.other]
        own_counted[run.own] = other_counted[run.other] = both
    shared = [
        Run(run.start + start, run.start + end, run.offset)
        for run in runs
        for start, end in stretches(own_counted[run.own])
    ]
    length = sum(run.end - run.start for run in shared)
    own_length, other_length = max(own_counted.sum(), 1), max(other_counted.sum(), 1)
    return Sharing(
        share=length / own_length,
        other_share=length / other_length,
        is_copy=_length_in_order(shared) >= _COPY_SHARE * max(own_length, other_length),
        spans=[_span(run, own, other) for run in _joined(shared)],
    )


def gist(fingerprint: Fingerprint) -> bytes:
    """The mean of the footage, by which most trailers are seen at once to be no copies."""
    return quantised(fingerprint.directions[:, fingerprint.counted].sum(axis=1)).tobytes()


def may_be_copies(gists: Sequence[bytes]) -> Array:
    """For each pair of trailers, whether they are worth comparing."""
    vectors = np.frombuffer(b"".join(gists), np.int8).reshape(-1, VIEWS, DIMENSIONS)
    directions = unit(vectors.swapaxes(0, 1).astype(np.float32))
    return np.asarray((directions @ directions.swapaxes(1, 2)).max(axis=0) >= _COPY_GIST)


def _length_in_order(runs: Sequence[Run]) -> int:
    """The most ticks of these runs, which are in one trailer's order, that keep the other's."""
    starts = np.array([run.other.start for run in runs])
    best = np.zeros(len(runs), int)
    for place, run in enumerate(runs):
        best[place] = best[starts < starts[place]].max(initial=0) + run.end - run.start
    return int(best.max(initial=0))


def _joined(runs: Sequence[Run]) -> Iterator[Run]:
    if not runs:
        return
    current = runs[0]
    for run in runs[1:]:
        if run.start - current.end <= _BRIDGE and abs(run.offset - current.offset) <= _SLIP:
            current = current._replace(end=run.end)
        else:
            yield current
            current = run
    yield current


def _span(run: Run, own: Fingerprint, other: Fingerprint) -> Span:
    return Span(
        start=run.start / TICKS_PER_SECOND,
        end=min(run.end / TICKS_PER_SECOND, own.duration),
        other_start=run.other.start / TICKS_PER_SECOND,
        other_end=min(run.other.stop / TICKS_PER_SECOND, other.duration),
    )
