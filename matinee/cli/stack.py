"""The commands that run things."""

import os
import signal
import time
from typing import Annotated

import typer

from matinee.cli.options import Json
from matinee.cli.web import invite
from schemas.pipeline import Queue

app = typer.Typer()
_PANEL = "Running"


@app.command(rich_help_panel=_PANEL)
def up(
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Return once it is ready.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start the servers, the workers and the web app on this machine."""
    from matinee.cli import health, terminal
    from matinee.service.status import status
    from matinee.stack import lifecycle
    from matinee.stack.supervisor import Supervisor
    from schemas.settings import settings

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    is_ours = lifecycle.up(terminal.say)
    terminal.present(status(), health.addresses, as_json=as_json)
    invite()
    if detach or not is_ours:
        terminal.say("Matinee is running. Stop it with `matinee down`.")
        return
    terminal.say("Matinee is running. Stop it with Ctrl-C.")
    try:
        while Supervisor(settings().home).pid():
            time.sleep(1)
    except KeyboardInterrupt:
        down()


@app.command(rich_help_panel=_PANEL)
def down(as_json: Json = False) -> None:
    """Stop what `up` started. Unfinished work goes on at the next start."""
    from matinee.cli import terminal
    from matinee.stack.supervisor import Supervisor
    from schemas.settings import settings

    stopped = Supervisor(settings().home).stop()
    message = "Matinee has stopped." if stopped else "Matinee was not running."
    terminal.present({"stopped": stopped}, lambda _: message, as_json=as_json)


@app.command(rich_help_panel=_PANEL)
def demo(as_json: Json = False) -> None:
    """Start Matinee, analyse four real videos, and show what it found."""
    from rich.console import Group

    from matinee.cli import health, terminal, views
    from matinee.cli.intake import exit_if_failed, follow
    from matinee.service import adding, browsing
    from matinee.service import demo as footage
    from matinee.service.status import status
    from matinee.stack import lifecycle

    lifecycle.up(terminal.say)
    with footage.serve_folder(footage.footage_folder()) as address:
        entries = footage.entries(address)
        outcomes = adding.add(entries, urgent=True, allow_hosts=[address])
        records = follow(list(outcomes), wait=True)
    summaries = [
        views.trailers([each])
        if each.error
        else views.summary(browsing.show(str(each.id)), browsing.similar(str(each.id), 2))
        for each in records
    ]
    page = Group("", *summaries, health.addresses(status()))
    terminal.present(records, lambda _: page, as_json=as_json)
    invite()
    terminal.say(
        "Matinee is still running. Try `matinee add URL --wait`; stop with `matinee down`."
    )
    exit_if_failed(records)


@app.command(rich_help_panel=_PANEL)
def worker(
    queues: Annotated[
        str, typer.Option("--queues", "-Q", help="The queues to work on, separated by commas.")
    ] = ",".join(Queue),
    concurrency: Annotated[int | None, typer.Option(min=1, help="Tasks at a time.")] = None,
) -> None:
    """Work on some queues. It needs only the three servers, so it can run on any machine."""
    try:
        chosen = [Queue(name.strip()) for name in queues.split(",")]
    except ValueError:
        raise typer.BadParameter(f"choose from {', '.join(Queue)}", param_hint="--queues") from None
    # Read as Celery is imported. SIGTERM then hands work back, rather than waiting for its end.
    os.environ["REMAP_SIGTERM"] = "SIGQUIT"
    from matinee.cli import terminal
    from matinee.service import setup
    from tasks import worker

    setup.wait_for_servers()
    setup.install(terminal.say)
    worker.run(chosen, concurrency)


@app.command(rich_help_panel=_PANEL)
def beat() -> None:
    """Run the schedule and the sweeper. Further beats stand by."""
    from matinee.service import setup
    from tasks import schedule
    from tasks.app import app

    schedule.entries()
    setup.wait_for_servers()
    app.start(["--quiet", "beat"])
