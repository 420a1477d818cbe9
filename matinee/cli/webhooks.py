"""The commands about webhooks."""

from typing import Annotated

import typer
from typer import Argument, Option

from matinee.cli.options import Json
from schemas.webhooks import Event

app = typer.Typer(help="Tell your own programs what has happened.", no_args_is_help=True)


@app.command()
def add(
    url: Annotated[str, Argument(help="Where to POST each event.")],
    events: Annotated[
        list[Event] | None, Option("--event", help="Only this event. Repeat it for several.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Send events to an address, and print the secret that signs them."""
    from matinee.cli import terminal
    from matinee.service import webhooks

    added = webhooks.add(url, events or ())
    said = f"Added webhook {added.id}. Keep its secret, which is not shown again:\n{added.secret}"
    terminal.present(added, lambda _: terminal.text(said), as_json=as_json)


@app.command("list")
def list_webhooks(as_json: Json = False) -> None:
    """List the webhooks, and how each last fared."""
    from matinee.cli import terminal, webhook_views
    from matinee.service import webhooks

    terminal.present(webhooks.listing(), webhook_views.webhooks, as_json=as_json)


@app.command("test")
def send_test(
    webhook_id: Annotated[int, Argument(metavar="WEBHOOK")], as_json: Json = False
) -> None:
    """Send a signed test message now, and say how it went."""
    from matinee.cli import terminal
    from matinee.service import webhooks

    tested = webhooks.send_test(webhook_id)
    terminal.present(tested, lambda _: f"Webhook {tested.id} took the test.", as_json=as_json)


@app.command()
def remove(
    ids: Annotated[list[int], Argument(metavar="WEBHOOK...")], as_json: Json = False
) -> None:
    """Stop sending to webhooks, and drop what waits for them."""
    from matinee.cli import terminal
    from matinee.service import webhooks

    removed = webhooks.remove(ids)
    lines = "\n".join(f"Removed webhook {each.id}: {each.url}" for each in removed)
    terminal.present(removed, lambda _: terminal.text(lines), as_json=as_json)
