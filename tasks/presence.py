"""Which workers and beats are there, and what keeps any of them from working."""

import logging
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from schemas.errors import OutageError
from tasks import broker

log = logging.getLogger(__name__)

BEAT, WEB = "beat", "web"  # the other roles are the queues

_PREFIX = "matinee:present:"
_ANNOUNCE_SECONDS = 3
_PRESENT_SECONDS = 12

_obstacle = ""


class Present(NamedTuple):
    counts: Counter[str]  # of processes, by role
    obstacles: list[str]


def announce(roles: Sequence[str], chore: Callable[[], None] = lambda: None) -> None:
    """Say, for as long as this process lives, that it fills `roles`."""
    name = f"{socket.gethostname()}:{os.getpid()}"

    def repeat() -> None:
        while True:
            try:
                with suppress(OutageError), broker.connected() as client:
                    for role in roles:
                        client.set(f"{_PREFIX}{role}:{name}", _obstacle, ex=_PRESENT_SECONDS)
                with suppress(OSError):
                    chore()
            except Exception:  # without this thread, a process that works would pass for absent
                log.exception("Announcing this process met a fault, and will be tried again")
            time.sleep(_ANNOUNCE_SECONDS)

    threading.Thread(target=repeat, daemon=True).start()


def report(obstacle: str) -> bool:
    """Say what this process is waiting for, or with "", that it is not. True if that is news."""
    global _obstacle
    before, _obstacle = _obstacle, obstacle
    return before != obstacle


def read(*, only_here: bool = False) -> Present:
    pattern = f"{_PREFIX}*:{socket.gethostname() if only_here else '*'}:*"
    with broker.connected() as client:
        keys = sorted(set(client.scan_iter(pattern, 1000)))
        said = [client.get(key) for key in keys]
    places = [key.removeprefix(_PREFIX).split(":") for key in keys]
    obstacles = [
        f"Work on {machine} is held up. {obstacle!s}"
        for (_, machine, *_), obstacle in zip(places, said, strict=True)
        if obstacle
    ]
    return Present(Counter(role for role, *_ in places), list(dict.fromkeys(obstacles)))
