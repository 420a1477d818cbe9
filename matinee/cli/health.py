"""How the state of an installation looks to a person."""

from collections.abc import Sequence
from datetime import timedelta

from rich.console import Group, RenderableType

from matinee.cli.layout import facts, moment, table
from matinee.cli.terminal import text
from schemas.health import Diagnosis, Status
from schemas.learning import Training
from schemas.listings import Wanted
from schemas.pipeline import Queue, State
from schemas.watches import Watch

_STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}


def status(now: Status) -> RenderableType:
    lines = {
        "Trailers": ", ".join(f"{count} {state}" for state, count in now.trailers.items()),
        "Faces": now.awaiting_faces and f"still to be sought in {now.awaiting_faces:,} of them",
        "Captions": now.awaiting_captions and f"still to be written for {now.awaiting_captions:,}",
        "Detector": now.detector,
        "Model": f"version {now.model}{', pinned' if now.pinned else ''}",
        "Training": now.training and _training(now.training),
        "Processes": ", ".join(f"{each.name} {each.pid}" for each in now.processes),
    }
    rows = [
        (queue, now.queues[queue], timedelta(seconds=now.oldest_wait[queue]), now.workers[queue])
        for queue in reversed(Queue)
    ]
    queues = table(["Queue", "Waiting", "Longest wait", "Workers"], rows)
    watched = ["", watches(now.watches)] if now.watches else []
    warnings = [text(warning, "yellow") for warning in now.warnings]
    return Group(addresses(now), facts(lines), "", queues, *watched, *warnings)


def addresses(now: Status) -> RenderableType:
    flower = now.urls.flower and f"{now.urls.flower}  ({now.flower_login})"
    return facts(
        {"Web app": now.urls.web, "Flower": flower, "Metrics": now.urls.metrics, **now.servers}
    )


def watches(watched: Sequence[Watch]) -> RenderableType:
    if not watched:
        return "Nothing is watched. Start with `matinee watch add FOLDER` or a link."
    rows = [
        (
            each.id,
            each.source,
            _filters(each.filters),
            each.added,
            moment(each.last_success) if each.last_success else "none yet",
            text(each.error, "red") if each.error else "\n".join(each.waiting),
        )
        for each in watched
    ]
    return table(["Watch", "Source", "Filters", "Added", "Last success", "Held up by"], rows)


def diagnoses(findings: Sequence[Diagnosis]) -> RenderableType:
    rows = [(each.check, text(each.state, _STYLES[each.state]), each.detail) for each in findings]
    return table(["Check", "State", "Detail"], rows)


def _filters(wanted: Wanted) -> str:
    return "\n".join(
        f"{name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}"
        for name, value in wanted.model_dump(exclude_defaults=True).items()
    )


def _training(run: Training) -> str | None:
    if run.state is State.RUNNING:
        return f"{run.progress:.0%}, {run.step or 'Starting'}"
    return run.reason if run.state is State.DONE else run.state
