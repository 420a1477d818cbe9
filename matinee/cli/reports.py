"""How trainings and versions look to a person."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from matinee.cli.layout import facts, table
from matinee.cli.terminal import text
from schemas.learning import Measures, ModelVersion, PartReport, Report, Training
from schemas.pipeline import State


def training(run: Training) -> RenderableType:
    if not run.state.is_final:
        return "The training is queued. `matinee status` shows how far it is."
    if run.state is State.FAILED:
        return text(run.reason, "red")
    served = f"Version {run.version} is now served."
    kept = (
        "Nothing was trained." if run.version is None else f"Version {run.version} is not served."
    )
    headline = text(served, "bold green") if run.promoted else text(kept, "bold")
    return Group(*_report(run.metrics), headline, text(run.reason))


def version(model: ModelVersion) -> RenderableType:
    headline = f"Version {model.version}  {_standing(model)}"
    return Group(*_report(model.metrics), text(headline, "bold"), text(model.reason))


def versions(models: Sequence[ModelVersion]) -> RenderableType:
    rows = [
        (
            each.version,
            text(_standing(each), "green"),
            f"{each.created_at.astimezone():%Y-%m-%d %H:%M}",
            each.reason,
        )
        for each in models
    ]
    return table(["Version", "", "Built", "Verdict"], rows)


def _standing(model: ModelVersion) -> str:
    return "served, pinned" if model.pinned else "served" if model.served else ""


def _report(report: Report | None) -> Iterator[RenderableType]:
    if report:
        films = ", ".join(f"{count:,} {split}" for split, count in report.films.items())
        yield facts(
            {"Films": films, "Inputs": ", ".join(report.inputs), "Distance": report.distance}
        )
        for name, part in report.parts.items():
            sources = " and ".join(part.sources)
            yield from ("", text(f"{name.capitalize()}, learnt from {sources}", "bold"))
            yield from _part(part)
        yield ""


def _part(part: PartReport) -> Iterator[RenderableType]:
    names = list(dict.fromkeys(name for measures in part.validation.values() for name in measures))
    rows = [
        (
            recipe,
            *(_figure(measures.get(name)) for name in names),
            _figure(part.weights.get(recipe)),
        )
        for recipe, measures in part.validation.items()
    ]
    yield table(["On validation", *(name.replace("_", " ") for name in names), "weight"], rows)
    if part.gate.scores:
        yield ""
        yield facts(
            {
                "At the gate": f"{part.measure} on {part.gate.films:,} held out",
                "Scores": _listed(part.gate.scores),
                "Coverage": _listed(part.gate.coverage),
                "Log loss": _listed(part.gate.log_loss),
            }
        )


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:#.3g}"


def _listed(measures: Measures) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in measures.items())
