"""Going through many things a few at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def batched_with_progress(
    items: Sequence[Item], size: int, progress: Callable[[float], None]
) -> Iterator[list[Item]]:
    """Before each batch, `progress` is told the share that is done."""
    for done, batch in enumerate(batched(items, size)):
        progress(done * size / len(items))
        yield batch
