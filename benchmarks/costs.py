"""What some work costs an installation: each program's CPU time, and the bytes that stay."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from benchmarks.installation import Installation
from storage.bucket import PACKS, SOURCE

# Of rows, since tables grow by whole pages. Indexes come on top.
_ROW_BYTES = """
    SELECT sum((xpath('//bytes/text()', query_to_xml(
        format('SELECT coalesce(sum(pg_column_size(t.*)), 0) AS bytes FROM %I t', relname),
        false, true, '')))[1]::text::bigint)
    FROM pg_stat_user_tables
"""


@contextmanager
def reported(matinee: Installation) -> Iterator[None]:
    """For work in an empty catalogue."""
    before = _core_seconds(matinee)
    yield
    spent = (f"{name} {now - before[name]:.1f}" for name, now in _core_seconds(matinee).items())
    print(f"  core-seconds: {', '.join(spent)}", file=sys.stderr)
    sizes = {"sources": 0, "other objects": 0, "rows": int(matinee.sql(_ROW_BYTES)[0][0])}
    for each in matinee.objects("trailers/"):
        if PACKS not in (key := each.object_name or ""):
            sizes["sources" if key.endswith(SOURCE) else "other objects"] += each.size or 0
    stored = (f"{name} {size / 10**6:.2f}" for name, size in sizes.items())
    print(f"  MB stored: {', '.join(stored)}", file=sys.stderr)


def _core_seconds(matinee: Installation) -> dict[str, float]:
    spent = {}
    for program in matinee.supervisor().processes():
        parent, spent[program.name] = psutil.Process(program.pid), 0.0
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                spent[program.name] += sum(process.cpu_times()[:4])  # with children that have ended
    return spent
