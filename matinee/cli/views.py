"""How trailers look to a person."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from matinee.cli.caption_views import caption
from matinee.cli.layout import facts, moment, table
from matinee.cli.people_views import faces_of
from matinee.cli.terminal import text
from schemas.findings import CastMember, Colour, Genre, Kind, Label, Motion, Shot
from schemas.pipeline import State
from schemas.records import Match, Trailer, TrailerDetails
from schemas.webhooks import Event, Webhook

_STATE_STYLES = {"queued": "dim", "running": "yellow", "done": "green", "failed": "red"}
_MOST_OUTCOMES = 200
_STEADY = 0.03  # a camera slower than this is taken to stand still


def trailers(records: Sequence[Trailer]) -> RenderableType:
    if not records:
        return "No trailers. Add one with `matinee add URL`."
    rows = [
        (
            each.id,
            each.external_id,
            each.title,
            _state(each.state),
            text(_problem(each), "red") if each.error else _genres(each),
        )
        for each in records
    ]
    return table(["ID", "Film", "Title", "State", "Genres, or the problem"], rows)


def outcomes(records: Sequence[Trailer]) -> RenderableType:
    """Of a great many, only the failures and the counts."""
    if len(records) <= _MOST_OUTCOMES:
        return trailers(records)
    failed = [each for each in records if each.error]
    counts = Counter(each.state for each in records)
    total = ", ".join(f"{count:,} {state}" for state, count in counts.items())
    return Group(*([trailers(failed)] if failed else []), f"{total}. `matinee list` shows them.")


def preview(records: Sequence[Trailer]) -> RenderableType:
    rows = [
        (
            each.source,
            each.external_id,
            None if each.title == each.source else each.title,
            each.year,
            text(each.error, "red") if each.error else _genres(each),
        )
        for each in records
    ]
    refused = sum(bool(each.error) for each in records)
    total = f"{len(records) - refused:,} would be added, and {refused:,} refused."
    return Group(table(["Source", "Film", "Title", "Year", "Genres, or the problem"], rows), total)


def matches(found: Sequence[Match]) -> RenderableType:
    if not found:
        return "There is no other film of this kind that is available, and has any tags asked for."
    rows = [(each.id, each.external_id, each.title, f"{each.score:.2f}") for each in found]
    return table(["ID", "Film", "Title", "Score"], rows)


def webhooks(found: Sequence[Webhook]) -> RenderableType:
    if not found:
        return "No webhooks. Add one with `matinee webhooks add URL`."
    rows = [
        (
            each.id,
            each.url,
            "all" if len(each.events) == len(Event) else ", ".join(each.events),
            each.waiting,
            each.dropped,
            text(each.error, "red") or (each.last_success and moment(each.last_success)),
        )
        for each in found
    ]
    return table(["ID", "Site", "Events", "Waiting", "Dropped", "Last sent, or the problem"], rows)


def record(trailer: Trailer) -> RenderableType:
    return Group(_heading(trailer), facts(_film(trailer)))


def summary(trailer: TrailerDetails, alike: Sequence[Match] = ()) -> RenderableType:
    length = "a still" if trailer.kind is Kind.STILL else f"{trailer.duration or 0:.1f} s"
    pace = (
        trailer.pacing
        and f"{len(trailer.shots)}, typically {trailer.pacing.median_shot_length:.1f} s"
    )
    objects = ", ".join(f"{each.label} {each.share:.0%}" for each in trailer.objects[:6])
    stages = ", ".join(f"{stage.name} {stage.state}" for stage in trailer.stages)
    lines = {
        "State": _state(trailer.state),
        "Problem": _problem(trailer) or next((s.error for s in trailer.stages if s.error), None),
        "Stages": None if trailer.state.is_final else stages,
        "Source": trailer.source,
        **_film(trailer),
        "Picture": trailer.width and f"{trailer.width}x{trailer.height}, {length}",
        "Shots": pace,
        "Looks like": _scored(_likely(trailer.predicted_genres, 3)),
        "Cast": ", ".join(map(_member, trailer.cast)),
        "Actions": _scored(trailer.actions[:3]),
        "Objects": objects,
        "Palette": trailer.colour and _palette(trailer.colour),
        "Tone": trailer.colour and _tone(trailer.colour),
        "Camera": _camera(trailer.motion),
        "Most alike": ", ".join(f"{each.title} ({each.score:.2f})" for each in alike),
    }
    return Group(_heading(trailer), facts(lines), "")


def details(trailer: TrailerDetails) -> RenderableType:
    rows = [(number, *_shot(shot)) for number, shot in enumerate(trailer.shots, 1)]
    headers = ["Shot", "Start", "End", "Opens with", "Action", "Objects", "Camera"]
    if any(seen := [faces_of(shot) for shot in trailer.shots]):
        headers.append("Faces")
        rows = [(*row, faces) for row, faces in zip(rows, seen, strict=True)]
    said = [(n, caption(shot)) for n, shot in enumerate(trailer.shots, 1) if shot.caption]
    tables = [table(headers, rows), "", table(["Shot", "Caption"], said)] if rows else []
    return Group(summary(trailer), *tables)


def _heading(trailer: Trailer) -> Text:
    return text(f"{trailer.id}  {trailer.title}", "bold")


def _film(trailer: Trailer) -> dict[str, object]:
    bounds = {"from": trailer.available_from, "until": trailer.available_until}
    return {
        "Film": trailer.external_id,
        "Year": trailer.year,
        "Genres": ", ".join(trailer.genres),
        "Tags": ", ".join(trailer.tags),
        "Available": " ".join(f"{word} {day}" for word, day in bounds.items() if day),
        "Synopsis": trailer.synopsis,
    }


def _shot(shot: Shot) -> tuple[object, ...]:
    action = text(f"({shot.mark})", "dim") if shot.mark else _scored(shot.actions[:1])
    objects = ", ".join(dict.fromkeys(each.label for each in shot.objects))
    times = f"{shot.start:.2f}", f"{shot.end:.2f}"
    return *times, shot.transition, action, objects, _camera(shot.motion)


def _member(member: CastMember) -> str:
    return f"{member.name} {member.seconds:.1f} s" if member.seconds else member.name


def _problem(trailer: Trailer) -> str | None:
    if trailer.retry_at:
        return f"{trailer.error} Matinee tries again at {moment(trailer.retry_at)}."
    return trailer.error


def _genres(trailer: Trailer) -> Text:
    guessed = ", ".join(f"{each.label}?" for each in _likely(trailer.predicted_genres, 2))
    return text(", ".join(trailer.genres)) or text(guessed, "dim")


def _likely(genres: list[Genre], otherwise: int) -> list[Genre]:
    return [each for each in genres if each.likely] or genres[:otherwise]


def _state(state: State) -> Text:
    return text(state, _STATE_STYLES[state])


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
