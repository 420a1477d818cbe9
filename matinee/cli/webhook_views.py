"""How webhooks look to a person."""

from collections.abc import Sequence

from rich.console import RenderableType

from matinee.cli.layout import moment, table
from matinee.cli.terminal import text
from schemas.webhooks import Event, Webhook


def webhooks(found: Sequence[Webhook]) -> RenderableType:
    if not found:
        return "No webhooks. Add one with `matinee webhooks add URL`."
    rows = [
        (
            each.id,
            each.url,
            "all" if len(each.events) == len(Event) else ", ".join(each.events),
            each.waiting,
            each.dropped,
            text(each.error, "red") or (each.last_success and moment(each.last_success)),
        )
        for each in found
    ]
    return table(["ID", "Site", "Events", "Waiting", "Dropped", "Last sent, or the problem"], rows)
