"""How other people's sites are approached: in turn, and with the team's cookies and proxy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from schemas.errors import PassingError
from schemas.links import site_of
from schemas.settings import settings
from storage import hosts
from storage.database import transaction
from tasks import dispatch
from workers.ingest.download import Access


class TooEarlyError(Exception):
    """It is not yet time to ask this host again."""


@contextmanager
def visit(link: str, allow_hosts: Sequence[str], *, to_list: bool = False) -> Iterator[Access]:
    """Take a turn at the link's host. If it asks to be left alone, every worker does so."""
    config, host = settings(), site_of(link)
    gap = timedelta(hours=1) / config.rate_of(host)
    for_listing = f"{host} listings"  # turns of their own, so that neither kind starves the other
    with transaction() as db:
        if not hosts.take_turn(db, for_listing if to_list else host, gap):
            raise TooEarlyError(host)
    dispatch.admit()  # the host may have another turn
    try:
        proxy = config.proxy.get_secret_value() if config.proxy else None
        yield Access([*config.allow_hosts, *allow_hosts], config.cookies, proxy)
    except PassingError as error:
        if error.retry_after:
            with transaction() as db:
                for name in (host, for_listing):
                    hosts.pause(db, name, gap, error.retry_after)
        raise
