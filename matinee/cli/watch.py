"""The commands that follow sources."""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from matinee.cli.options import Json
from schemas.pipeline import Queue

if TYPE_CHECKING:
    from schemas.watches import Watch

app = typer.Typer(help="Follow channels, playlists, feeds and folders.", no_args_is_help=True)


@app.command()
def add(
    source: Annotated[str, Argument(help="A folder, or the link of a channel, playlist or feed.")],
    title: Annotated[
        list[str] | None,
        Option(help="Only titles with this text. Repeat it for either of several."),
    ] = None,
    not_title: Annotated[list[str] | None, Option(help="No titles with this text.")] = None,
    min_duration: Annotated[float | None, Option(min=0, max=10**6, help="In seconds.")] = None,
    max_duration: Annotated[float | None, Option(min=0, max=10**6, help="In seconds.")] = None,
    since: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="Published on or after this day.")
    ] = None,
    until: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="Published on or before this day.")
    ] = None,
    only_new: Annotated[bool, Option("--only-new", help="Skip what is there already.")] = False,
    every: Annotated[
        int | None,
        Option(min=1, max=10**8, help="Seconds between checks: 20 for a folder, else 900."),
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Stay until the first check has ended.")] = False,
    as_json: Json = False,
) -> None:
    """Add what is in a source, now and as it arrives. Watching it again changes the options."""
    for least, most in ((min_duration, max_duration), (since, until)):
        if least is not None and most is not None and least > most:  # type: ignore[operator]
            raise typer.BadParameter("no video can pass these filters")
    from matinee.service import watching
    from schemas.listings import Wanted
    from workers.ingest.locations import looks_like_location

    wanted = Wanted(
        title=title or [],
        not_title=not_title or [],
        min_duration=min_duration,
        max_duration=max_duration,
        since=since and since.date(),
        until=until and until.date(),
    )
    place = source if looks_like_location(source) and not os.path.exists(source) else Path(source)
    watch = watching.add(place, wanted, every, only_new=only_new)
    _warn()
    if wait:
        _report_checks([watch.id], as_json=as_json)
    else:
        _present([watch], as_json=as_json)


@app.command("list")
def list_watches(as_json: Json = False) -> None:
    """List the sources, and how each last fared."""
    from matinee.service import watching

    _present(watching.listing(), as_json=as_json)


@app.command()
def check(
    ids: Annotated[list[int] | None, Argument(metavar="[WATCH]...")] = None, as_json: Json = False
) -> None:
    """Check sources now, and stay until that is done: those that you name, or all."""
    from matinee.service import watching

    chosen = watching.check_now(ids or [])
    _warn()
    _report_checks(chosen, as_json=as_json)


@app.command()
def remove(ids: Annotated[list[int], Argument(metavar="WATCH...")], as_json: Json = False) -> None:
    """Stop following sources. The trailers that they added stay."""
    from matinee.cli import terminal
    from matinee.service import watching

    removed = watching.remove(ids)
    lines = "\n".join(f"No longer watching {each.source}" for each in removed)
    terminal.present(removed, lambda _: terminal.text(lines), as_json=as_json)


def _warn() -> None:
    from matinee.cli import terminal
    from matinee.service.status import unattended

    for warning in unattended([Queue.INGEST]):
        terminal.complain(warning)


def _report_checks(ids: Collection[int], *, as_json: bool) -> None:
    from matinee.service import watching

    checked = watching.checked(ids)
    _present(checked, as_json=as_json)
    if any(each.error for each in checked):
        raise typer.Exit(1)


def _present(watches: list[Watch], *, as_json: bool) -> None:
    from matinee.cli import health, terminal

    terminal.present(watches, health.watches, as_json=as_json)
