"""The commands that send trailers through the pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from matinee.cli.options import Json, OptionalIds, Wait
from tasks.pipeline import ANALYSERS, PIPELINE

if TYPE_CHECKING:
    from schemas.records import Trailer
    from storage.intake import Outcome

app = typer.Typer()
_PANEL = "Adding"


@app.command(rich_help_panel=_PANEL)
def add(
    sources: Annotated[
        list[str],
        typer.Argument(help="Links, videos, images, folders, lists, or - for standard input."),
    ],
    wait: Wait = False,
    force: Annotated[bool, typer.Option("--force", help="Bring back removed trailers.")] = False,
    urgent: Annotated[
        bool, typer.Option("--urgent", help="Overtake the backlog, as a single trailer does.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would be added. Requests nothing.")
    ] = False,
    column: Annotated[
        str | None, typer.Option(help="A list's column of trailers: its name or number.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Add trailers. One that is here already is updated, and tried again if it had failed."""
    from matinee.cli import terminal, views
    from matinee.service import adding, browsing
    from workers.ingest.inputs import expand

    items = list(expand(sources, column))
    if dry_run:
        records = browsing.preview(items)
        terminal.present(records, views.preview, as_json=as_json)
        return exit_if_failed(records)
    outcomes = terminal.counting(
        "Adding", adding.add(items, urgent=urgent, force=force), len(items)
    )
    return _report(follow(list(outcomes), wait=wait), "Nothing was added.", as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def retry(ids: OptionalIds = None, wait: Wait = False, as_json: Json = False) -> None:
    """Try failed trailers again: those that you name, or all."""
    from matinee.service.retrying import retry

    _report(follow(retry(ids or []), wait=wait), "No trailer has failed.", as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def reanalyse(
    ids: OptionalIds = None,
    stage: Annotated[
        list[str] | None, typer.Option(help=f"Redo only this: {', '.join(ANALYSERS)}.")
    ] = None,
    detector: Annotated[
        str | None, typer.Option(help="Change the detector, and find every trailer's objects anew.")
    ] = None,
    wait: Wait = False,
    as_json: Json = False,
) -> None:
    """Redo analyses from the stored sources: those that you name, or all that are out of date."""
    if not set(stage or []) <= set(ANALYSERS):
        raise typer.BadParameter(f"choose from {', '.join(ANALYSERS)}", param_hint="--stage")
    if detector and ids:
        raise typer.BadParameter("all trailers share one, so give no ID", param_hint="--detector")
    from matinee.cli import terminal
    from matinee.service.reanalysing import reanalyse

    reopened = reanalyse(ids or [], stage or [], detector, terminal.say)
    nothing = "Every analysis is up to date. To redo some anyway, give an ID or a --stage."
    _report(follow(reopened, wait=wait), nothing, as_json=as_json)


def exit_if_failed(records: Sequence[Trailer]) -> None:
    if any(record.error for record in records):
        raise typer.Exit(1)


def follow(outcomes: Sequence[Outcome], *, wait: bool) -> list[Trailer]:
    from matinee.cli import terminal
    from matinee.service import browsing, people, status, waiting

    if ids := {outcome for outcome in outcomes if isinstance(outcome, int)}:
        for warning in status.unattended(dict.fromkeys(stage.queue for stage in PIPELINE)):
            terminal.complain(warning)
        if wait:
            terminal.progress("Analysing", waiting.follow(ids))
            for warning in people.work(ids).warnings:
                terminal.complain(warning)
    return browsing.records(outcomes)


def _report(records: list[Trailer], nothing: str, *, as_json: bool) -> None:
    from matinee.cli import terminal, views

    terminal.present(records, views.outcomes if records else lambda _: nothing, as_json=as_json)
    exit_if_failed(records)
