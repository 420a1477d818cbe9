"""Keeping a lease alive while its work goes on."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from schemas.errors import OutageError
from storage.database import transaction
from storage.leases import LEASE, ClaimLostError

HUNG_SECONDS = 3600


class Lease:
    def __init__(self, renew: Callable[[Connection], None]) -> None:
        self._renew = renew
        self._lost = threading.Event()
        self._stalled_for = 0.0

    def check(self) -> None:
        """Show that the work moves on. Stops it if it was called off, or went to someone else."""
        self._stalled_for = 0
        if self._lost.is_set():
            raise ClaimLostError

    @contextmanager
    def kept(self, every: float = LEASE.total_seconds() / 10) -> Iterator[None]:
        over = threading.Event()

        def keep() -> None:
            try:
                while not over.wait(every):
                    with suppress(OutageError), transaction() as db:
                        self._renew(db)
                    self._stalled_for += every
                    if self._stalled_for > HUNG_SECONDS:
                        os._exit(1)  # which counts as a crash
            except ClaimLostError:
                self._lost.set()

        keeper = threading.Thread(target=keep, daemon=True)
        keeper.start()
        try:
            yield
        finally:
            over.set()
            keeper.join()  # or a last renewal could undo what is recorded next
