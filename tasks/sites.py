"""How other people's sites are approached: in turn, and with the team's cookies and proxy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from schemas.errors import PassingError
from schemas.links import site_of
from schemas.settings import settings
from storage import hosts
from storage.database import transaction
from tasks import dispatch
from workers.ingest.download import Access

# A host that only ever times out would otherwise keep every download process waiting for it.
_STALL_SECONDS, _REST_PER_STALL, _LONGEST_REST_SECONDS = 20, 3, 300


class TooEarlyError(Exception):
    """It is not yet time to ask this host again."""


@contextmanager
def visit(link: str, allow_hosts: Sequence[str], *, to_list: bool = False) -> Iterator[Access]:
    """Take a turn at the link's host. Every worker leaves it alone if it asks, or if it stalls."""
    config, host = settings(), site_of(link)
    gap = timedelta(hours=1) / config.rate_of(host)
    for_listing = f"{host} listings"  # turns of their own, so that neither kind starves the other
    turns = for_listing if to_list else host
    with transaction() as db:
        if not hosts.take_turn(db, turns, gap):
            raise TooEarlyError(host)
    dispatch.admit()  # the host may have another turn
    began = monotonic()
    try:
        proxy = config.proxy.get_secret_value() if config.proxy else None
        yield Access([*config.allow_hosts, *allow_hosts], config.cookies, proxy)
    except PassingError as error:
        wasted = monotonic() - began
        with transaction() as db:
            if error.retry_after:
                for name in (host, for_listing):
                    hosts.pause(db, name, gap, error.retry_after)
            elif wasted >= _STALL_SECONDS:
                hosts.pause(db, turns, gap, min(_REST_PER_STALL * wasted, _LONGEST_REST_SECONDS))
        raise
