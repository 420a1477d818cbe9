"""Adding trailers."""

from collections.abc import Iterable, Iterator, Sequence
from io import RawIOBase

from schemas.errors import BadInputError
from schemas.links import without_secrets
from schemas.pipeline import Priority
from schemas.records import Entry, Film, Refusal
from schemas.settings import settings
from storage.intake import Outcome
from storage.trailers import Terms
from tasks import intake, serving
from workers.ingest.lists import read_list
from workers.ingest.locations import locate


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


def add_upload(name: str, content: RawIOBase, size: int, *, urgent: bool, force: bool) -> Outcome:
    terms = Terms(Priority.URGENT if urgent else Priority.BATCH, force=force)
    return intake.add_stream(name, content, size, terms)


def from_links(links: Iterable[str]) -> list[Entry | Refusal]:
    """For someone who may not name this machine's files."""

    def item(link: str) -> Entry | Refusal:
        try:
            return Entry(location=locate(link, None))
        except BadInputError as error:
            return Refusal(source=without_secrets(link), reason=str(error))

    return [item(link.strip()) for link in links if link.strip()]


def from_list(data: bytes, name: str, column: str | None) -> list[Entry | Refusal]:
    """Likewise."""
    if not (items := list(read_list(data, name, None, column))):
        raise BadInputError(f"There are no links in {name}.")
    return items
