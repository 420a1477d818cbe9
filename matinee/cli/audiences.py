"""The commands about who will watch what."""

from typing import Annotated

import typer
from typer import Argument, Option

from matinee.cli.catalogue import Tags
from matinee.cli.options import Id, Json
from schemas.rankings import Ranking

app = typer.Typer()
PANEL = "Audiences"

Films = Annotated[int, Option("-k", min=1, help="How many films.")]


@app.command(rich_help_panel=PANEL)
def audience(
    reference: Id,
    count: Annotated[int, Option("-k", min=1, help="How many viewers.")] = 20,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: Json = False,
) -> None:
    """List the likeliest viewers of this trailer's film, and say how many to expect."""
    if as_csv and as_json:
        raise typer.BadParameter("give either --csv or --json")
    from matinee.cli import forecasts, terminal
    from matinee.service import forecasting

    found = forecasting.forecast(reference, prospects=count)
    if as_csv:
        terminal.pipe(forecasting.as_csv(found.prospects))
    else:
        terminal.present(found.prospects, lambda _: forecasts.audience(found), as_json=as_json)


@app.command(rich_help_panel=PANEL)
def comps(
    reference: Id,
    count: Films = 20,
    by: Annotated[
        Ranking | None, Option(help="Only this ranking. With --json, count is the default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the films that this trailer's audience is likeliest to have seen."""
    from matinee.cli import forecasts, terminal
    from matinee.service import forecasting

    found = forecasting.forecast(reference, comps=count)
    terminal.present(
        found.comps[by or Ranking.COUNT],
        lambda _: forecasts.comps(found, [by] if by else list(Ranking)),
        as_json=as_json,
    )


@app.command(rich_help_panel=PANEL)
def recommend(
    viewer: Annotated[str, Argument(metavar="VIEWER", help="Your id for them.")],
    count: Films = 10,
    tags: Tags = None,
    as_json: Json = False,
) -> None:
    """List the films that a viewer has not seen and is likeliest to attend."""
    from matinee.cli import forecasts, terminal
    from matinee.service import forecasting

    found = forecasting.recommend(viewer, count, tags or ())
    terminal.present(found, forecasts.suggestions, as_json=as_json)
