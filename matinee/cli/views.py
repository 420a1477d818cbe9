"""How results look to a person."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from matinee.cli.terminal import text
from schemas.findings import Colour, Kind, Label, Motion, Shot
from schemas.pipeline import TrailerState
from schemas.records import Match, Status, Trailer, TrailerDetails

_STATE_STYLES = {"queued": "dim", "running": "yellow", "done": "green", "failed": "red"}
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
            text(each.error, "red") if each.error else _genres(each),
        )
        for each in records
    ]
    return _table(["ID", "Film", "Title", "State", "Genres, or the problem"], rows)


def matches(found: Sequence[Match]) -> RenderableType:
    if not found:
        return "There is no other film of this kind to compare it with yet."
    rows = [(each.id, each.external_id, each.title, f"{each.score:.2f}") for each in found]
    return _table(["ID", "Film", "Title", "Score"], rows)


def summary(trailer: TrailerDetails, alike: Sequence[Match] = ()) -> RenderableType:
    length = "a still" if trailer.kind is Kind.STILL else f"{trailer.duration or 0:.1f} s"
    pace = (
        trailer.pacing
        and f"{len(trailer.shots)}, typically {trailer.pacing.median_shot_length:.1f} s"
    )
    objects = ", ".join(f"{each.label} {each.share:.0%}" for each in trailer.objects[:6])
    stages = ", ".join(f"{stage.name} {stage.state}" for stage in trailer.stages)
    facts = {
        "State": _state(trailer.state),
        "Problem": trailer.error or next((s.error for s in trailer.stages if s.error), None),
        "Stages": None if trailer.state.is_final else stages,
        "Source": trailer.source,
        "Film": trailer.external_id,
        "Year": trailer.year,
        "Genres": ", ".join(trailer.genres),
        "Synopsis": trailer.synopsis,
        "Picture": trailer.width and f"{trailer.width}x{trailer.height}, {length}",
        "Shots": pace,
        "Looks like": _scored(trailer.predicted_genres[:3]),
        "Actions": _scored(trailer.actions[:3]),
        "Objects": objects,
        "Palette": trailer.colour and _palette(trailer.colour),
        "Tone": trailer.colour and _tone(trailer.colour),
        "Camera": _camera(trailer.motion),
        "Most alike": ", ".join(f"{each.title} ({each.score:.2f})" for each in alike),
    }
    return Group(text(f"{trailer.id}  {trailer.title}", "bold"), _facts(facts), "")


def details(trailer: TrailerDetails) -> RenderableType:
    rows = [(number, *_shot(shot)) for number, shot in enumerate(trailer.shots, 1)]
    headers = ["Shot", "Start", "End", "Opens with", "Action", "Objects", "Camera"]
    return Group(summary(trailer), *([_table(headers, rows)] if rows else []))


def status(now: Status) -> RenderableType:
    facts = {
        "Trailers": ", ".join(f"{count} {state}" for state, count in now.trailers.items()),
        "Detector": now.detector,
        "Model": f"version {now.model}",
        "Processes": ", ".join(f"{each.name} {each.pid}" for each in now.processes),
    }
    rows = [(queue, waiting, now.workers[queue]) for queue, waiting in now.queues.items()]
    queues = _table(["Queue", "Waiting", "Workers"], rows[::-1])
    warnings = [text(warning, "yellow") for warning in now.warnings]
    return Group(addresses(now), _facts(facts), "", queues, *warnings)


def addresses(now: Status) -> RenderableType:
    flower = now.urls.flower and f"{now.urls.flower}  ({now.flower_login})"
    return _facts({"Flower": flower, **now.servers})


def _shot(shot: Shot) -> tuple[object, ...]:
    action = text(f"({shot.mark})", "dim") if shot.mark else _scored(shot.actions[:1])
    objects = ", ".join(dict.fromkeys(each.label for each in shot.objects))
    times = f"{shot.start:.2f}", f"{shot.end:.2f}"
    return *times, shot.transition, action, objects, _camera(shot.motion)


def _genres(trailer: Trailer) -> Text:
    guessed = ", ".join(f"{each.label}?" for each in trailer.predicted_genres[:2])
    return text(", ".join(trailer.genres)) or text(guessed, "dim")


def _state(state: TrailerState) -> Text:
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


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else text(value)


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _facts(facts: Mapping[str, object]) -> Table:
    table = Table.grid(Column(style="dim", min_width=11), Column(overflow="fold"), padding=(0, 1))
    for name, value in facts.items():
        if value:
            table.add_row(name, _cell(value))
    return table
