"""Downloading or listing a link with yt-dlp, in a process that can be fenced in and ended.

Both raise `BadInputError` if trying again will not help, and `PassingError` if it may. Its
`retry_after` is set only if the host is throttling. A full disk is an `OSError` with ENOSPC.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from schemas.errors import BadInputError, PassingError
from schemas.listings import Listing, Wanted
from workers.ingest.job import MAX_PLAYLIST, Access, Download, Job, Limits

__all__ = ["MAX_PLAYLIST", "Access", "Download", "download", "listing"]

LIMITS = Limits()


def download(
    link: str,
    folder: Path,
    access: Access,
    check: Callable[[], None] = lambda: None,
    wanted: Wanted | None = None,
) -> Download | Listing | None:
    """Save the link's video under `folder`, list its videos if it has several, or give None
    if it is not `wanted`. `check` is called every second, and may raise to stop it."""
    return _carry_out(Job(link, folder, access, LIMITS, wanted), check)


def listing(
    link: str, folder: Path, access: Access, check: Callable[[], None] = lambda: None
) -> Listing:
    """The videos of a channel, playlist, feed or page. None of them is downloaded."""
    found = _carry_out(Job(link, folder, access, LIMITS, only_list=True), check)
    assert isinstance(found, Listing)
    return found


def _carry_out(job: Job, check: Callable[[], None]) -> Download | Listing | None:
    outcome: Download | Listing | Exception | None = pickle.loads(_report(job, check))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _report(job: Job, check: Callable[[], None]) -> bytes:
    minutes = job.limits.listing_minutes if job.only_list else job.limits.download_minutes
    deadline = time.monotonic() + 60 * minutes
    with _downloader(job) as process:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                report, _ = process.communicate(timeout=1)
                if process.returncode:
                    raise PassingError(
                        "The downloader stopped unexpectedly. The ingest worker's log says why."
                    )
                return report
            check()
            # A manifest of a few lines can describe a billion fragments.
            if _megabytes_held(process.pid) > job.limits.memory_megabytes:
                raise BadInputError(
                    f"Reading the link takes more than {job.limits.memory_megabytes:g} MB of "
                    "memory. Download the video yourself, and add the file."
                )
    raise PassingError(f"The download took more than {minutes:g} minutes. Retry later.")


def _megabytes_held(pid: int) -> float:
    try:
        return float(psutil.Process(pid).memory_info().rss / 1e6)
    except psutil.NoSuchProcess:
        return 0


@contextmanager
def _downloader(job: Job) -> Iterator[subprocess.Popen[bytes]]:
    """The job goes by a pipe, where no other user can read its secrets. The pipe then stays
    open, and the downloader ends itself if it closes, as it does when this process is killed."""
    command = [sys.executable, "-P", "-m", "workers.ingest.downloader"]
    reading, writing = os.pipe()
    with open(writing, "wb", buffering=0) as lifeline:
        with open(reading, "rb") as stdin:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=subprocess.PIPE, process_group=0
            )
        with process:
            try:
                with suppress(BrokenPipeError):  # its exit status tells
                    pickle.dump(job, lifeline)
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS says the latter
                    os.killpg(process.pid, signal.SIGKILL)
