"""Keeping a lease alive while its work goes on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from schemas.errors import OutageError
from storage.database import transaction
from storage.stages import LEASE, ClaimLostError


class Lease:
    def __init__(self, renew: Callable[[Connection], None]) -> None:
        self._renew = renew
        self._lost = threading.Event()

    def check(self) -> None:
        """Stop early if the work was called off, or went to someone else."""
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
            except ClaimLostError:
                self._lost.set()

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        finally:
            over.set()
