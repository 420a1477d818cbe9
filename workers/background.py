"""Work that runs beside its caller, in order, and never falls more than one job behind."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")


@contextmanager
def in_background(work: Callable[[Job], None]) -> Iterator[Callable[[Job], None]]:
    """Stands in for `work`. An error of that is raised by the next call, or at the end."""
    running: list[Future[None]] = []

    def wait() -> None:
        if running:
            running.pop().result()

    def start(job: Job) -> None:
        wait()
        running.append(thread.submit(work, job))

    with ThreadPoolExecutor(1) as thread:
        yield start
        wait()
