"""Adding trailers."""

from collections.abc import Iterator, Sequence

from schemas.pipeline import Priority
from schemas.records import Entry, Film, Refusal
from schemas.settings import settings
from storage.intake import Outcome
from storage.trailers import Terms
from tasks import intake, serving


def add(
    items: Sequence[Entry | Refusal],
    *,
    urgent: bool = False,
    force: bool = False,
    allow_hosts: Sequence[str] = (),
) -> Iterator[Outcome]:
    """An outcome for each item, in order. Someone who adds only one is waiting for it."""
    priority = Priority.URGENT if urgent or len(items) == 1 else Priority.BATCH
    yield from intake.add(items, Terms(priority, [*settings().allow_hosts, *allow_hosts], force))
    nothing_said = Film()
    if any(isinstance(item, Entry) and item.film != nothing_said for item in items):
        serving.refresh()
