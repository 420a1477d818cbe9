"""The commands about trailers that are already here."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from matinee.cli.options import Id, Ids, Json
from matinee.service.exporting import Format
from schemas.errors import MatineeError
from schemas.pipeline import State

app = typer.Typer()
_PANEL = "The catalogue"


@app.command("list", rich_help_panel=_PANEL)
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


@app.command(rich_help_panel=_PANEL)
def show(reference: Id, as_json: Json = False) -> None:
    """Show what is in a trailer, shot by shot."""
    from matinee.cli import terminal, views
    from matinee.service import browsing

    terminal.present(browsing.show(reference), views.details, as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def similar(
    reference: Id,
    count: Annotated[int, typer.Option("-k", min=1, help="How many films.")] = 10,
    any_kind: Annotated[bool, typer.Option("--any-kind", help="Mix videos and stills.")] = False,
    as_json: Json = False,
) -> None:
    """List the other films whose trailers are most like this one."""
    from matinee.cli import terminal, views
    from matinee.service import browsing

    found = browsing.similar(reference, count, any_kind=any_kind)
    terminal.present(found, views.matches, as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, instead of standard output.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="By default as the file's name ends, or else jsonl.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write out every trailer: all that `show` gives as JSON, or a row each as CSV."""
    from matinee.cli import terminal
    from matinee.service import browsing, exporting

    trailers = browsing.everything()
    if output is None:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
            exporting.write(trailers, out, Format.JSON if as_json else format or Format.JSONL)
        return
    by_name = {f".{each}": each for each in Format}.get(output.suffix.lower(), Format.JSONL)
    try:
        exporting.save(trailers, output, format or by_name)
    except OSError as error:
        raise MatineeError(f"{output} cannot be written: {error.strerror}.") from error
    terminal.present({"file": output}, lambda _: terminal.text(f"Wrote {output}"), as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def remove(references: Ids, as_json: Json = False) -> None:
    """Take trailers down: erase all that is stored of them, and keep them from coming back."""
    from matinee.cli import terminal
    from matinee.service.removing import remove

    removed = remove(references)
    lines = "\n".join(f"Removed {each.id}: {each.title}" for each in removed)
    terminal.present(removed, lambda _: terminal.text(lines), as_json=as_json)
