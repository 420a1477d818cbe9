"""How trailers look to a person."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from matinee.cli import analysis_views
from matinee.cli.layout import facts, moment, table
from matinee.cli.terminal import text
from schemas.pipeline import State
from schemas.records import Match, Trailer, TrailerDetails

_STATE_STYLES = {"queued": "dim", "running": "yellow", "done": "green", "failed": "red"}
_MOST_OUTCOMES = 200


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


def record(trailer: Trailer) -> RenderableType:
    return Group(_heading(trailer), facts(_film(trailer)))


def summary(trailer: TrailerDetails, alike: Sequence[Match] = ()) -> RenderableType:
    stages = ", ".join(f"{stage.name} {stage.state}" for stage in trailer.stages)
    lines = {
        "State": _state(trailer.state),
        "Problem": _problem(trailer) or next((s.error for s in trailer.stages if s.error), None),
        "Stages": None if trailer.state.is_final else stages,
        "Source": trailer.source,
        **_film(trailer),
        **analysis_views.findings(trailer),
        "Most alike": ", ".join(f"{each.title} ({each.score:.2f})" for each in alike),
    }
    return Group(_heading(trailer), facts(lines), "")


def details(trailer: TrailerDetails) -> RenderableType:
    return Group(summary(trailer), *analysis_views.shot_tables(trailer.shots))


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


def _problem(trailer: Trailer) -> str | None:
    if trailer.retry_at:
        return f"{trailer.error} Matinee tries again at {moment(trailer.retry_at)}."
    return trailer.error


def _genres(trailer: Trailer) -> Text:
    likely = analysis_views.likely(trailer.predicted_genres, 2)
    guessed = ", ".join(f"{each.label}?" for each in likely)
    return text(", ".join(trailer.genres)) or text(guessed, "dim")


def _state(state: State) -> Text:
    return text(state, _STATE_STYLES[state])
