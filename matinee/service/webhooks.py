"""Telling the team's own programs what has happened."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

from schemas.errors import BadInputError, MatineeError, PassingError
from schemas.settings import settings
from schemas.webhooks import Event, Message, NewWebhook, Webhook
from storage import webhooks
from storage.database import transaction
from workers.ingest.locations import locate
from workers.webhooks import new_secret, permitted_addresses, send


def add(url: str, events: Collection[Event] = ()) -> NewWebhook:
    """For those events, or all. This is the only time that its secret is given."""
    try:
        url = str(locate(url, None))
    except BadInputError:  # whose words would repeat any token in the path
        raise BadInputError("A webhook starts with http:// or https:// and a host.") from None
    allow_hosts, secret = list(settings().allow_hosts), new_secret()
    with suppress(PassingError):  # its name may not be set up yet
        permitted_addresses(url, allow_hosts)
    chosen = [each for each in Event if each in events or not events]
    with transaction() as db:
        [added] = webhooks.listed(db, [webhooks.save(db, url, secret, chosen, allow_hosts)])
    return NewWebhook(**vars(added), secret=secret)


def listing() -> list[Webhook]:
    with transaction() as db:
        return webhooks.listed(db)


def remove(ids: Collection[int]) -> list[Webhook]:
    """What was waiting for them is dropped."""
    with transaction() as db:
        removed = webhooks.listed(db, ids) if ids else []
        webhooks.remove(db, ids)
    return removed


def send_test(webhook_id: int) -> Webhook:
    """Send a message now, from this process. If it arrives, whatever waits is sent next."""
    with transaction() as db:
        endpoint = webhooks.endpoint(db, webhook_id)
    now = datetime.now(UTC)
    try:
        send(endpoint, Message(id=f"msg_{uuid4()}", type="webhook.test", timestamp=now, data={}))
    except (BadInputError, PassingError) as error:
        raise MatineeError(f"Webhook {webhook_id} did not take the test. {error}") from error
    with transaction() as db:
        webhooks.revive(db, webhook_id)
        return webhooks.listed(db, [webhook_id])[0]
