"""How the analysers' findings look to a person."""

from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.text import Text

from matinee.cli.caption_views import caption
from matinee.cli.layout import table
from matinee.cli.people_views import faces_of
from matinee.cli.terminal import text
from schemas.findings import CastMember, Colour, Genre, Kind, Label, Motion, Shot
from schemas.records import TrailerDetails

_STEADY = 0.03  # a camera slower than this is taken to stand still


def findings(trailer: TrailerDetails) -> dict[str, object]:
    length = "a still" if trailer.kind is Kind.STILL else f"{trailer.duration or 0:.1f} s"
    pacing = trailer.pacing
    return {
        "Picture": trailer.width and f"{trailer.width}x{trailer.height}, {length}",
        "Shots": pacing and f"{len(trailer.shots)}, typically {pacing.median_shot_length:.1f} s",
        "Looks like": _scored(likely(trailer.predicted_genres, 3)),
        "Cast": ", ".join(map(_member, trailer.cast)),
        "Actions": _scored(trailer.actions[:3]),
        "Objects": ", ".join(f"{each.label} {each.share:.0%}" for each in trailer.objects[:6]),
        "Palette": trailer.colour and _palette(trailer.colour),
        "Tone": trailer.colour and _tone(trailer.colour),
        "Camera": _camera(trailer.motion),
    }


def shot_tables(shots: Sequence[Shot]) -> list[RenderableType]:
    rows = [(number, *_shot(shot)) for number, shot in enumerate(shots, 1)]
    headers = ["Shot", "Start", "End", "Opens with", "Action", "Objects", "Camera"]
    if any(seen := [faces_of(shot) for shot in shots]):
        headers.append("Faces")
        rows = [(*row, faces) for row, faces in zip(rows, seen, strict=True)]
    said = [(number, caption(shot)) for number, shot in enumerate(shots, 1) if shot.caption]
    return [table(headers, rows), "", table(["Shot", "Caption"], said)] if rows else []


def likely(genres: list[Genre], otherwise: int) -> list[Genre]:
    """Those that pass their thresholds, or else so many of the best."""
    return [each for each in genres if each.likely] or genres[:otherwise]


def _shot(shot: Shot) -> tuple[object, ...]:
    action = text(f"({shot.mark})", "dim") if shot.mark else _scored(shot.actions[:1])
    objects = ", ".join(dict.fromkeys(each.label for each in shot.objects))
    times = f"{shot.start:.2f}", f"{shot.end:.2f}"
    return *times, shot.transition, action, objects, _camera(shot.motion)


def _member(member: CastMember) -> str:
    return f"{member.name} {member.seconds:.1f} s" if member.seconds else member.name


def _scored(labels: Iterable[Label]) -> str:
    return ", ".join(f"{each.label} ({each.score:.2f})" for each in labels)


def _palette(colour: Colour) -> Text:
    return Text("  ").join(Text.assemble(("██ ", each.hex), each.hex) for each in colour.palette)


def _tone(colour: Colour) -> str:
    names = "brightness", "contrast", "saturation"
    return ", ".join(f"{name} {getattr(colour, name):.2f}" for name in names)


def _camera(motion: Motion | None) -> str | None:
    if motion is None:
        return None
    speed, move = max(
        (abs(motion.pan), "pans right" if motion.pan > 0 else "pans left"),
        (abs(motion.tilt), "tilts up" if motion.tilt > 0 else "tilts down"),
        (abs(motion.zoom) / 2, "moves in" if motion.zoom > 0 else "moves out"),
    )
    if motion.camera < _STEADY:
        return "steady"
    return move if speed > motion.camera / 2 else "moves about"
