"""Waiting for the stack's programs to answer, and saying why one does not."""

import socket
import time
from collections import Counter
from collections.abc import Callable

from matinee.service import setup
from matinee.stack.home import Endpoints
from matinee.stack.supervisor import Supervisor
from schemas.errors import MatineeError, OutageError, ServerRefusalError
from schemas.pipeline import Queue
from tasks import presence

_PATIENCE_SECONDS = 180
_MOST_STARTS = 2


def absent_servers() -> list[str]:
    setup.reach_servers()
    return []


def absent_clients(endpoints: Endpoints) -> list[str]:
    present = presence.read().counts
    absent = [f"worker-{queue}" for queue in Queue if queue not in present]
    absent += [role for role in (presence.BEAT, presence.WEB) if role not in present]
    for name, endpoint in {"flower": endpoints.flower, "metrics": endpoints.metrics}.items():
        with socket.socket() as probe:
            if probe.connect_ex((endpoint.host, endpoint.port)):
                absent.append(name)
    return absent


def wait_for(absent: Callable[[], list[str]], supervisor: Supervisor) -> None:
    """Until no program is `absent`. One that keeps ending is not waited for."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    lives: set[tuple[str, int]] = set()
    while True:
        is_late = time.monotonic() > deadline
        try:
            if not (names := absent()):
                return
        except OutageError as error:
            if is_late or isinstance(error, ServerRefusalError):
                raise
        # On a busy machine, a program may fail too slowly for supervisord to count it a stumble.
        lives |= {(each.name, each.pid) for each in supervisor.processes()}
        starts = Counter(name for name, _ in lives)
        failing = supervisor.stumbling() + [name for name in starts if starts[name] > _MOST_STARTS]
        if failing or is_late:
            raise _failure(supervisor, (failing or names)[0])
        time.sleep(0.2)


def _failure(supervisor: Supervisor, name: str) -> MatineeError:
    log = supervisor.log(name)
    last_words = "\n".join(log.read_text(errors="replace").splitlines()[-5:])
    return MatineeError(f"{name} does not start. {log} says:\n{last_words}")
