"""What two trailers share in colour, pace, objects and actions. Nothing is said unless true."""

from collections.abc import Mapping
from math import dist

from schemas.findings import Analysis, Colour, Pacing
from schemas.moments import Reasons

_MOST_NAMED = 4
_SAME_COLOUR = 32  # a distance in RGB
_LEAST_COLOUR_SHARE = 0.05
# For each measure: below what, and above what, it is worth a word.
_LOOKS = {
    "brightness": ((0.25, "dark"), (0.5, "bright")),
    "saturation": ((0.25, "muted"), (0.5, "colourful")),
    "contrast": ((0.2, "low in contrast"), (0.5, "high in contrast")),
}
_FAST, _SLOW = 2, 5  # seconds a shot
_SAME_PACE = 1.3  # a ratio
_LEAST_OBJECT_SHARE, _LEAST_OBJECT_SCORE = 0.03, 0.5
_IN_EVERY_FILM = "person"
_LEAST_ACTION_SCORE = 0.05


def shared(own: Analysis, other: Analysis) -> Reasons:
    found = Reasons(
        objects=_common(_objects(own), _objects(other)),
        actions=_common(_actions(own), _actions(other)),
    )
    if own.colour and other.colour:
        found.colours = _colours(own.colour, other.colour)
        found.look = _look(own.colour, other.colour)
    if own.pacing and other.pacing:
        found.pace = _pace(own.pacing, other.pacing)
    return found


def _colours(own: Colour, other: Colour) -> list[str]:
    """Those of its own palette that the other's has too."""
    theirs = _palette(other).values()
    return [
        name
        for name, rgb in _palette(own).items()
        if any(dist(rgb, each) <= _SAME_COLOUR for each in theirs)
    ]


def _palette(colour: Colour) -> dict[str, bytes]:
    main = (swatch.hex for swatch in colour.palette if swatch.share >= _LEAST_COLOUR_SHARE)
    return {name: bytes.fromhex(name.removeprefix("#")) for name in main}


def _look(own: Colour, other: Colour) -> str | None:
    words = []
    for measure, ((low, low_word), (high, high_word)) in _LOOKS.items():
        least, most = sorted([getattr(own, measure), getattr(other, measure)])
        if most < low or least > high:
            words.append(low_word if most < low else high_word)
    return f"Both {' and '.join(words[:2])}" if words else None


def _pace(own: Pacing, other: Pacing) -> str | None:
    lengths = own.median_shot_length, other.median_shot_length
    if max(lengths) <= _FAST:
        manner = "cut fast"
    elif min(lengths) >= _SLOW:
        manner = "hold their shots"
    elif max(lengths) <= _SAME_PACE * min(lengths):
        manner = "cut at a like pace"
    else:
        return None
    return f"Both {manner}: {lengths[0]:.1f} s and {lengths[1]:.1f} s a shot"


def _objects(analysis: Analysis) -> dict[str, float]:
    return {
        each.label: each.share
        for each in analysis.objects
        if each.share >= _LEAST_OBJECT_SHARE
        and each.score >= _LEAST_OBJECT_SCORE
        and each.label.lower() != _IN_EVERY_FILM
    }


def _actions(analysis: Analysis) -> dict[str, float]:
    return {
        each.label: each.score for each in analysis.actions if each.score >= _LEAST_ACTION_SCORE
    }


def _common(own: Mapping[str, float], other: Mapping[str, float]) -> list[str]:
    """The labels of both, by how much the one with less of them has."""
    both = (label for label in own if label in other)
    return sorted(both, key=lambda label: -min(own[label], other[label]))[:_MOST_NAMED]
