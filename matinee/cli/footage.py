"""The command about shared footage."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from matinee.cli.options import Id, Json

if TYPE_CHECKING:
    from rich.console import RenderableType

    from schemas.footage import Overlap, Span

app = typer.Typer()


@app.command(rich_help_panel="The catalogue")
def overlaps(reference: Id, as_json: Json = False) -> None:
    """List the trailers that are the same cut as this one or reuse its shots, and where."""
    from matinee.cli import terminal
    from matinee.service import overlapping

    terminal.present(overlapping.overlaps(reference), _view, as_json=as_json)


def _view(found: Sequence["Overlap"]) -> "RenderableType":
    from matinee.cli.layout import table

    if not found:
        return "No other trailer shares footage with this one."
    rows = [
        (
            each.id,
            each.title,
            f"{each.share:.0%}",
            f"{each.other_share:.0%}",
            "the same cut" if each.is_copy else "\n".join(map(_place, each.spans)),
        )
        for each in found
    ]
    return table(["ID", "Title", "Of this one", "Of that one", "Seconds here = there"], rows)


def _place(span: "Span") -> str:
    return f"{span.start:.1f}-{span.end:.1f} = {span.other_start:.1f}-{span.other_end:.1f}"
