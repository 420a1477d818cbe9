"""What two trailers share, and whether they are the same cut."""

from collections.abc import Mapping, Sequence

import numpy as np

from schemas.footage import Sharing, Span
from workers.arrays import unit
from workers.footage.alignment import Run, align
from workers.footage.fingerprint import DIMENSIONS, TICKS_PER_SECOND, VIEWS, Fingerprint, quantised

_COPY_SHARE = 0.9
_COPY_GIST = 0.7  # the least cosine between the gists of two copies
# In ticks: what a span goes on over.
_SLIP = 2  # of its offset
_MOST_UNMATCHED = 5
_LONGEST_TRANSITION = 20


def compare(own: Fingerprint, other: Fingerprint) -> Sharing:
    own_footage, other_footage = own.is_footage.copy(), other.is_footage.copy()
    own_shared, other_shared = np.zeros(len(own), bool), np.zeros(len(other), bool)
    runs = []
    for run in align(own, other):
        # A card that was recognised in one of the two is a card in both.
        both = own.is_footage[run.own] & other.is_footage[run.other]
        own_footage[run.own] = other_footage[run.other] = both
        own_shared[run.own] = other_shared[run.other] = both
        runs += run.where(both)
    runs.sort()
    own_length, other_length = max(own_footage.sum(), 1), max(other_footage.sum(), 1)
    return Sharing(
        share=own_shared.sum() / own_length,
        other_share=other_shared.sum() / other_length,
        is_copy=_length_in_order(runs) >= _COPY_SHARE * max(own_length, other_length),
        spans=[_span(run, own, other) for run in _joined(runs, own, other)],
    )


def gist(fingerprint: Fingerprint) -> bytes:
    """The mean of the footage, by which most trailers are seen at once to be no copies."""
    return quantised(fingerprint.directions[:, fingerprint.is_footage].sum(axis=1)).tobytes()


def may_be_copies(gists: Mapping[int, bytes]) -> set[tuple[int, int]]:
    """The pairs of these trailers that are worth comparing, both ways round."""
    vectors = np.frombuffer(b"".join(gists.values()), np.int8).reshape(-1, VIEWS, DIMENSIONS)
    directions = unit(vectors.swapaxes(0, 1).astype(np.float32))
    cosines = (directions @ directions.swapaxes(1, 2)).max(axis=0)
    ids = list(gists)
    return {(ids[row], ids[col]) for row, col in np.argwhere(cosines >= _COPY_GIST) if row != col}


def _length_in_order(runs: Sequence[Run]) -> int:
    """The most ticks of these runs that follow each other in both trailers."""
    ends = np.array([(run.end, run.other.stop) for run in runs])
    best = np.zeros(len(runs), int)
    for place, run in enumerate(runs):
        is_before = (ends <= (run.start, run.other.start + _SLIP)).all(axis=1)
        best[place] = best[is_before].max(initial=0) + run.length
    return int(best.max(initial=0))


def _joined(runs: Sequence[Run], own: Fingerprint, other: Fingerprint) -> list[Run]:
    """One run of those that only a flash, a fade or a dissolve keeps apart."""
    joined = list(runs[:1])
    for run in runs[1:]:
        last = joined[-1]
        gap = Run(last.end, run.start, last.offset)
        unmatched = max(own.is_footage[gap.own].sum(), other.is_footage[gap.other].sum())
        if (
            abs(run.offset - last.offset) <= _SLIP
            and gap.length <= _LONGEST_TRANSITION
            and own.counted[gap.own].all()
            and other.counted[gap.other].all()
            and unmatched <= _MOST_UNMATCHED
        ):
            joined[-1] = last._replace(end=max(last.end, run.end))
        else:
            joined.append(run)
    return joined


def _span(run: Run, own: Fingerprint, other: Fingerprint) -> Span:
    return Span(
        start=run.start / TICKS_PER_SECOND,
        end=min(run.end / TICKS_PER_SECOND, own.duration),
        other_start=run.other.start / TICKS_PER_SECOND,
        other_end=min(run.other.stop / TICKS_PER_SECOND, other.duration),
    )
