"""The commands that tell Matinee about viewers, and make it forget them."""

from typing import Annotated

import typer

from matinee.cli.options import Json

app = typer.Typer(help="Tell Matinee who watched what.", no_args_is_help=True)

File = Annotated[str, typer.Argument(help="A CSV, xlsx or JSON file, or - for standard input.")]


@app.command("import")
def import_viewings(
    file: File,
    rating_scale: Annotated[
        float | None, typer.Option(min=1, help="The best rating. By default 1, 5, 10 or 100.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Import rows of viewer and film id, and perhaps time, rating and fraction watched."""
    from matinee.cli import terminal, viewing_reports
    from matinee.service.teaching import import_viewings
    from workers.ingest.tables import load
    from workers.ingest.viewings import LIMITS

    imported = import_viewings(*load(file, LIMITS), rating_scale)
    terminal.present(imported, viewing_reports.viewings, as_json=as_json)
    if imported.refused:
        raise typer.Exit(1)


@app.command()
def attributes(file: File, as_json: Json = False) -> None:
    """Import rows of a viewer and what is known of them, such as country or age group."""
    from matinee.cli import terminal, viewing_reports
    from matinee.service.teaching import import_attributes
    from workers.ingest.attributes import LIMITS
    from workers.ingest.tables import load

    imported = import_attributes(*load(file, LIMITS))
    terminal.present(imported, viewing_reports.attributes, as_json=as_json)
    if imported.refused:
        raise typer.Exit(1)


@app.command()
def forget(
    viewers: Annotated[list[str], typer.Argument(metavar="VIEWER...", help="Your ids for them.")],
    as_json: Json = False,
) -> None:
    """Erase viewers for good, and keep them out of later imports."""
    from matinee.cli import terminal, viewing_reports
    from matinee.service.teaching import forget

    terminal.present(forget(viewers), viewing_reports.erasure, as_json=as_json)
