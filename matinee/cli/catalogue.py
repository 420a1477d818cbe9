"""The commands about trailers that are already here."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from matinee.cli.options import Id, Ids, Json
from schemas.pipeline import State

app = typer.Typer()
PANEL = "The catalogue"

Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", help="Recommend only films with this tag. Repeat it to ask for all."),
]


class Clearable(StrEnum):
    YEAR = "year"
    SYNOPSIS = "synopsis"
    GENRES = "genres"
    TAGS = "tags"
    AVAILABLE_FROM = "available-from"
    AVAILABLE_UNTIL = "available-until"


@app.command("list", rich_help_panel=PANEL)
def list_trailers(
    state: Annotated[State | None, typer.Option(help="Only those in this state.")] = None,
    as_json: Json = False,
) -> None:
    """List the trailers, oldest first."""
    from matinee.cli import terminal, views
    from matinee.service import browsing

    records = browsing.listing([state] if state else State)
    is_filtered_out = state and not records
    render = (lambda _: f"No trailer is {state}.") if is_filtered_out else views.trailers
    terminal.present(records, render, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def show(reference: Id, as_json: Json = False) -> None:
    """Show what is in a trailer, shot by shot."""
    from matinee.cli import terminal, views
    from matinee.service import browsing

    terminal.present(browsing.show(reference), views.details, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def similar(
    reference: Id,
    count: Annotated[int, typer.Option("-k", min=1, help="How many films.")] = 10,
    any_kind: Annotated[bool, typer.Option("--any-kind", help="Mix videos and stills.")] = False,
    tags: Tags = None,
    as_json: Json = False,
) -> None:
    """List the other films whose trailers are most like this one."""
    from matinee.cli import terminal, views
    from matinee.service import browsing

    found = browsing.similar(reference, count, any_kind=any_kind, tags=tags or ())
    terminal.present(found, views.matches, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def edit(
    reference: Id,
    title: Annotated[str | None, typer.Option(help="The trailer's title.")] = None,
    year: Annotated[int | None, typer.Option(help="The film's year.")] = None,
    synopsis: Annotated[str | None, typer.Option(help="The film's synopsis.")] = None,
    genres: Annotated[
        list[str] | None, typer.Option("--genre", help="Repeat it. They replace the old genres.")
    ] = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", help="Repeat it. They replace the old tags.")
    ] = None,
    available_from: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Its first day.")
    ] = None,
    available_until: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Its last day.")
    ] = None,
    clear: Annotated[list[Clearable] | None, typer.Option(help="Empty this field.")] = None,
    as_json: Json = False,
) -> None:
    """Correct a trailer's title, or what is known of its film."""
    from pydantic import ValidationError

    from matinee.cli import terminal, views
    from matinee.service import editing
    from schemas.records import Correction

    given = {
        "title": title,
        "year": year,
        "synopsis": synopsis,
        "genres": genres,
        "tags": tags,
        "available_from": available_from,
        "available_until": available_until,
    }
    said = {name: value for name, value in given.items() if value is not None}
    cleared = dict.fromkeys(field.name.lower() for field in clear or [])
    if both := said.keys() & cleared:
        raise typer.BadParameter(f"{min(both)} is both given and cleared")
    if not said and not cleared:
        raise typer.BadParameter("say what to change, such as --title or --genre")
    try:
        correction = Correction.model_validate(said | cleared)
    except ValidationError as error:
        first = error.errors()[0]
        raise typer.BadParameter(first["msg"], param_hint=str(first["loc"][0])) from None
    terminal.present(editing.correct(reference, correction), views.record, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def remove(references: Ids, as_json: Json = False) -> None:
    """Take trailers down: erase all that is stored of them, and keep them from coming back."""
    from matinee.cli import terminal
    from matinee.service.removing import remove

    removed = remove(references)
    lines = "\n".join(f"Removed {each.id}: {each.title}" for each in removed)
    terminal.present(removed, lambda _: terminal.text(lines), as_json=as_json)
