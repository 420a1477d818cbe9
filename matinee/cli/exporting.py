"""The command that writes files for other programs."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from matinee.cli.catalogue import PANEL, Tags
from matinee.cli.options import Json
from workers.exports.formats import Format

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def export(
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, instead of standard output.")
    ] = None,
    format: Annotated[
        Format | None,
        Option(help="By default as the file's name ends, or else jsonl, and csv for shots."),
    ] = None,
    similar: Annotated[bool, Option("--similar", help="Each film's most alike films.")] = False,
    count: Annotated[
        int | None, Option("-k", min=1, help="How many films each list has. By default 10.")
    ] = None,
    tags: Tags = None,
    shots: Annotated[str | None, Option(metavar="ID", help="One trailer's shots.")] = None,
    as_json: Json = False,
) -> None:
    """Write out every trailer, every film's similar films, or one trailer's shots."""
    if similar and shots is not None:
        raise typer.BadParameter("give either --similar or --shots")
    if (count or tags) and not similar:
        raise typer.BadParameter("-k and --tag go with --similar")
    from matinee.cli import terminal
    from matinee.service import exporting

    if output:
        format = format or {f".{each}": each for each in Format}.get(output.suffix.lower())
    elif as_json:
        format = Format.JSON if shots is None else Format.OTIO
    elif format is Format.PARQUET and sys.stdout.isatty():
        raise typer.BadParameter("Parquet is not text, so name a file with --output")
    if shots is not None:
        pieces = exporting.shots(shots, format or Format.CSV)
    elif similar:
        pieces = exporting.similar(format or Format.JSONL, count or 10, tags or ())
    else:
        pieces = exporting.catalogue(format or Format.JSONL)
    if output is None:
        terminal.pipe(pieces)
        return
    exporting.save(pieces, output)
    terminal.present({"file": output}, lambda _: terminal.text(f"Wrote {output}"), as_json=as_json)
