"""The commands about captions."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from matinee.cli.options import Id, Json

app = typer.Typer(help="Teach, correct and export captions.", no_args_is_help=True)

_SOURCE_HELP = "A table, COCO's JSON, a folder of images with .txt files, or - for standard input."


@app.command("import")
def import_captions(
    source: Annotated[str, Argument(help=_SOURCE_HELP)],
    images: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="Where its images are, if not beside it."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Import images or shots with their captions, for the next training to learn from."""
    from matinee.cli import caption_views, terminal
    from matinee.service import house_style
    from workers.ingest import captions, tables

    if Path(source).is_dir():
        rows = captions.read_folder(Path(source).absolute())
    else:
        folder = (images or Path(source).parent).absolute()
        rows = captions.read_file(*tables.load(source, captions.LIMITS), folder)
    imported = house_style.teach(rows, lambda each: terminal.counting("Importing", each, len(each)))
    terminal.present(imported, caption_views.imported, as_json=as_json)
    if imported.refused:
        raise typer.Exit(1)


@app.command("set")
def set_caption(
    reference: Id,
    shot: Annotated[int, Argument(min=1, help="Its number in `matinee show`.")],
    text: Annotated[str, Argument(help='The caption, or "" to take a correction back.')],
    as_json: Json = False,
) -> None:
    """Correct a shot's caption. The next training learns from it."""
    from matinee.cli import caption_views, terminal
    from matinee.service import house_style

    corrected = house_style.correct(reference, shot, text or None, first=1)
    terminal.present(corrected, caption_views.caption, as_json=as_json)


@app.command("list")
def list_taught(as_json: Json = False) -> None:
    """List the images and shots that your team has captioned."""
    from matinee.cli import caption_views, terminal
    from matinee.service import house_style

    terminal.present(house_style.listing(), caption_views.taught, as_json=as_json)


@app.command()
def remove(
    ids: Annotated[list[int], Argument(min=1, max=2**62, help="As `captions list` has them.")],
    as_json: Json = False,
) -> None:
    """Erase captioned images or corrections, so that no later training learns from them."""
    from matinee.cli import caption_views, terminal
    from matinee.service import house_style

    terminal.present(house_style.forget(ids), caption_views.taught, as_json=as_json)


@app.command()
def export(reference: Id) -> None:
    """Print a trailer's captions as WebVTT."""
    from matinee.cli import terminal
    from matinee.service import exporting

    terminal.pipe(exporting.shots(reference, exporting.Format.VTT))
