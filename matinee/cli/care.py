"""The commands that look after an installation."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from matinee.cli.options import Json

app = typer.Typer()
_PANEL = "Looking after it"


@app.command(rich_help_panel=_PANEL)
def status(as_json: Json = False) -> None:
    """Show the processes, the queues, the watched sources and the trailers in each state."""
    from matinee.cli import health, terminal
    from matinee.service.status import status

    terminal.present(status(), health.status, as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def doctor(as_json: Json = False) -> None:
    """Check the servers, queues, models, disk and yt-dlp, and say what to do about each."""
    from matinee.cli import health, terminal
    from matinee.service.doctor import examine

    findings = list(examine())
    terminal.present(findings, health.diagnoses, as_json=as_json)
    if any(each.state == "problem" for each in findings):
        raise typer.Exit(1)


@app.command(rich_help_panel=_PANEL)
def ready() -> None:
    """Succeed if a worker, beat or web app on this machine is ready for work. For health checks."""
    from matinee.service.status import check_ready

    check_ready()


@app.command(rich_help_panel=_PANEL)
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, or a folder to put it in.")],
    as_json: Json = False,
) -> None:
    """Save the whole installation in one file. Work goes on meanwhile."""
    from matinee.cli import terminal
    from matinee.service import backups
    from matinee.stack import lifecycle

    with lifecycle.servers_for_a_while(terminal.say, must_exist=True):
        made = backups.back_up(file)
    said = terminal.text(f"Saved {made.trailers:,} trailers in {made.file}")
    terminal.present(made, lambda _: said, as_json=as_json)
    if made.missing:
        terminal.complain(
            f"{made.missing:,} folders were gone from the bucket. Keep older backups."
        )
        raise typer.Exit(1)


@app.command(rich_help_panel=_PANEL)
def restore(
    file: Annotated[Path, typer.Argument(help="What `backup` wrote.")], as_json: Json = False
) -> None:
    """Fill an empty installation from a backup."""
    from matinee.cli import terminal
    from matinee.service import backups
    from matinee.stack import lifecycle

    backups.verify(file)
    with lifecycle.servers_for_a_while(terminal.say):
        read = backups.restore(file)
    when = f"{read.made_at.astimezone():%Y-%m-%d %H:%M}"
    said = f"Restored {read.trailers:,} trailers as of {when}. Run `matinee up --detach`."
    if names := ", ".join(read.tokens):
        terminal.say(f"These tokens work again, even if they were revoked since: {names}")
    terminal.present(read, lambda _: said, as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def metrics(
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve them there until stopped.")
    ] = None,
) -> None:
    """Print the Prometheus metrics of the whole installation."""
    from prometheus_client import generate_latest, start_http_server

    from matinee.cli import listening
    from matinee.service.metrics import registry

    if listen is None:
        sys.stdout.buffer.write(generate_latest(registry()))
        return
    host, port = listening.parsed(listen)
    try:
        _, server = start_http_server(port, host, registry())
    except OSError as error:
        raise listening.refusal(listen, error) from error
    server.join()
