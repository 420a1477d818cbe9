"""The commands that send trailers through the pipeline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from matinee.cli.options import Json, OptionalIds, Wait
from schemas.pipeline import Priority
from tasks.pipeline import ANALYSERS, PIPELINE

if TYPE_CHECKING:
    from matinee.service.adding import Outcome, Terms
    from schemas.records import Entry, Refusal, Trailer

app = typer.Typer()
_PANEL = "Adding"


@app.command(rich_help_panel=_PANEL)
def add(
    sources: Annotated[
        list[str],
        typer.Argument(help="Links, videos, images, folders, CSV lists, or - for standard input."),
    ],
    wait: Wait = False,
    force: Annotated[bool, typer.Option("--force", help="Bring back removed trailers.")] = False,
    column: Annotated[str | None, typer.Option(help="A list's column of links or files.")] = None,
    as_json: Json = False,
) -> None:
    """Add trailers. One that is here already is updated, and tried again if it had failed."""
    from matinee.service.adding import Terms
    from schemas.settings import settings
    from workers.ingest.inputs import expand

    items = list(expand(sources, column))
    priority = Priority.SINGLE if len(items) == 1 else Priority.BATCH
    records = add_and_follow(items, Terms(priority, settings().allow_hosts, force), wait=wait)
    _report(records, "", as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def retry(ids: OptionalIds = None, wait: Wait = False, as_json: Json = False) -> None:
    """Try failed trailers again: those that you name, or all."""
    from matinee.service.retrying import retry

    _report(_follow(retry(ids or []), wait=wait), "No trailer has failed.", as_json=as_json)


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
    _report(_follow(reopened, wait=wait), nothing, as_json=as_json)


def add_and_follow(items: Sequence[Entry | Refusal], terms: Terms, *, wait: bool) -> list[Trailer]:
    from matinee.cli import terminal
    from matinee.service.adding import add

    outcomes: list[Outcome] = []

    def hand_in() -> Iterator[int]:
        for outcome in add(items, terms):
            outcomes.append(outcome)
            yield len(outcomes)

    terminal.progress("Adding", len(items), hand_in(), keep=False)
    return _follow(outcomes, wait=wait)


def exit_if_failed(records: Sequence[Trailer]) -> None:
    if any(record.error for record in records):
        raise typer.Exit(1)


def _follow(outcomes: Sequence[Outcome], *, wait: bool) -> list[Trailer]:
    from matinee.cli import terminal
    from matinee.service import browsing, status, waiting

    if ids := {outcome for outcome in outcomes if isinstance(outcome, int)}:
        for warning in status.unattended({stage.queue for stage in PIPELINE}):
            terminal.complain(warning)
        if wait:
            terminal.progress("Analysing", len(ids), waiting.follow(ids), keep=True)
    return browsing.records(outcomes)


def _report(records: list[Trailer], nothing: str, *, as_json: bool) -> None:
    from matinee.cli import terminal, views

    terminal.present(records, views.trailers if records else lambda _: nothing, as_json=as_json)
    exit_if_failed(records)
