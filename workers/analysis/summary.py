"""Putting the analysers' features together: the trailer's report, and its pooled blocks."""

from collections.abc import Callable, Mapping

import numpy as np

from schemas.findings import Analysis, Mark
from workers.analysis.analyser import Analyser, Shots
from workers.arrays import Array, Arrays
from workers.video.timeline import Timeline


def summarise(
    timeline: Timeline,
    analysers: Mapping[str, Analyser],
    features: Mapping[str, Arrays],
    keyframe_of: Callable[[int], str],
) -> tuple[Analysis, Arrays, Arrays]:
    """The report, the blocks and the extras."""
    edges, black = timeline.edges, np.array(timeline.is_black)
    cards = np.any([each.cards(features[n], len(black)) for n, each in analysers.items()], axis=0)
    shots = Shots(edges, _weights(np.diff(edges), black, cards))
    transitions = [None, *(transition.kind for transition in timeline.transitions)]
    by_shot: list[dict[str, object]] = [
        {
            "start": edges[shot],
            "end": edges[shot + 1],
            "transition": transitions[shot],
            "keyframe": keyframe_of(shot),
            "mark": Mark.BLACK if black[shot] else Mark.CARD if cards[shot] else None,
        }
        for shot in range(len(shots))
    ]
    width, height = timeline.size
    report = {"duration": timeline.duration, "width": width, "height": height, "shots": by_shot}
    blocks: Arrays = {}
    extras: Arrays = {}
    for name, analyser in analysers.items():
        findings = analyser.describe(features[name], shots)
        report |= findings.trailer
        for fields, more in zip(by_shot, findings.shots, strict=True):
            fields |= more
        blocks |= {f"{name}.{part}": values for part, values in findings.blocks.items()}
        extras |= {f"{name}.{part}": values for part, values in findings.extras.items()}
    return Analysis.model_validate(report), blocks, extras


def _weights(lengths: Array, black: Array, cards: Array) -> Array:
    """By length. Black shots and cards make unlike trailers alike, so they are a last resort."""
    counted = next(kept for kept in (~black & ~cards, ~black, black) if kept.any())
    weights = counted * (lengths if lengths.any() else 1.0)
    return np.asarray(weights / weights.sum())
