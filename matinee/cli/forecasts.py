"""How audiences, comps and recommendations look to a person."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from matinee.cli.layout import facts, table
from matinee.cli.terminal import text
from schemas.audiences import Crossover, Forecast, Suggestion
from schemas.rankings import Ranking

_UNTRAINED = "Untrained, so a rough guess. `matinee train --wait` learns it, or says what it lacks."


def audience(forecast: Forecast) -> RenderableType:
    rows = [
        (each.viewer, f"{each.score:.1%}", "yes" if each.attended else "")
        for each in forecast.prospects
    ]
    return Group(_summary(forecast), "", table(["Viewer", "Chance", "Attended"], rows))


def comps(forecast: Forecast, rankings: Sequence[Ranking]) -> RenderableType:
    return Group(_summary(forecast), *(part for by in rankings for part in _ranked(forecast, by)))


def suggestions(found: Sequence[Suggestion]) -> RenderableType:
    if not found:
        return "No film is left that they have not seen, is available and has any tags asked for."
    rows = [(each.id, each.external_id, each.title, f"{each.score:.1%}") for each in found]
    if found[0].popular:
        note = "This viewer has no viewings of films that are here, so these are the most popular."
        return Group(note, "", table(["ID", "Film", "Title", "Seen by"], rows))
    if found[0].trained:
        return table(["ID", "Film", "Title", "Chance"], rows)
    return Group(_UNTRAINED, "", table(["ID", "Film", "Title", "Likeness"], rows))


def _summary(forecast: Forecast) -> RenderableType:
    return facts(
        {
            "Expected": f"{forecast.expected:,.0f} of your {forecast.viewers:,} viewers",
            "So far": forecast.attended and f"{forecast.attended:,}",
            "Model": not forecast.is_trained and _UNTRAINED,
        }
    )


def _ranked(forecast: Forecast, by: Ranking) -> Iterator[RenderableType]:
    rows = [
        (c.predicted.rank, c.id, c.title, *_cells(c.predicted), *_actual(c.actual))
        for c in forecast.comps[by]
    ]
    actual = ["Actual rank", "Actual share", "Actual lift"] if forecast.attended else []
    yield from ("", text(f"By {by}", "bold"))
    yield table(["Rank", "ID", "Title", "Share", "Lift", *actual], rows)


def _actual(crossover: Crossover | None) -> tuple[object, ...]:
    return (crossover.rank, *_cells(crossover)) if crossover else ()


def _cells(crossover: Crossover) -> tuple[str, str]:
    return f"{crossover.share:.0%}", f"{crossover.lift:.2f}"
