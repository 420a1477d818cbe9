"""Copying many objects. Small ones go several at a time, and large ones are streamed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import islice
from typing import IO

from storage import bucket

_AT_ONCE = 6  # with a stream and a listing, they fill the bucket's pool of connections
_MOST_HELD, _SMALL_BYTES = 64, 2**20  # together, they bound the memory

Write = Callable[[str, IO[bytes], int], None]  # a key, its content and its size


def read_each(listed: Iterable[tuple[str, int]], write: Write) -> None:
    """From keys and sizes, in their order. An object that has gone meanwhile is left out."""
    listed = iter(listed)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while some := list(islice(listed, _MOST_HELD)):
            small = {key: pool.submit(bucket.get, key) for key, size in some if size < _SMALL_BYTES}
            for key, size in some:
                with suppress(bucket.MissingObjectError):
                    content = BytesIO(small[key].result()) if key in small else bucket.reading(key)
                    with content as opened:
                        write(key, opened, size)


@contextmanager
def writing() -> Iterator[Write]:
    """Gives a `bucket.write` that may return early. All is written when the block ends."""
    begun: deque[Future[None]] = deque()

    def write(key: str, content: IO[bytes], size: int) -> None:
        if size < _SMALL_BYTES:
            begun.append(pool.submit(bucket.put, key, content.read()))
        else:
            bucket.write(key, content, size)
        if len(begun) > _MOST_HELD:
            begun.popleft().result()

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        yield write
        for each in begun:
            each.result()
