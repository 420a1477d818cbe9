"""Downloading a link with yt-dlp, in a process of its own that can be fenced in and ended."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from schemas.errors import BadInputError, PassingError
from workers.ingest.remux import remux

_DEADLINE_MINUTES = 60


@dataclass(frozen=True)
class Download:
    file: Path
    title: str
    site_id: str | None  # the site's own name for the video, where it has one


def download(
    link: str, folder: Path, allow_hosts: Sequence[str], check: Callable[[], None] = lambda: None
) -> Download:
    """Save `link` under `folder`. `check` is called every second, and may raise to stop it."""
    report = folder / "report.json"
    # On standard input, where other users cannot read the link's secrets.
    job = json.dumps({"link": link, "report": str(report), "allow_hosts": list(allow_hosts)})
    command = [sys.executable, "-P", "-m", "workers.ingest.downloader"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
        try:
            _wait(process, job, check)
        finally:
            process.kill()
    if process.returncode:
        raise PassingError("The downloader stopped unexpectedly. The ingest worker's log says why.")
    outcome = json.loads(report.read_text())
    if "reason" not in outcome:
        first, *others = map(Path, outcome["files"])
        file = remux([first, *others], folder / "joined") if others else first
        return Download(file, outcome["title"], outcome["site_id"])
    if outcome["retry_after"] is None:
        raise BadInputError(outcome["reason"])
    raise PassingError(outcome["reason"], outcome["retry_after"])


def _wait(process: subprocess.Popen[str], job: str | None, check: Callable[[], None]) -> None:
    deadline = time.monotonic() + 60 * _DEADLINE_MINUTES
    while time.monotonic() < deadline:
        try:
            process.communicate(job, timeout=1)
        except subprocess.TimeoutExpired:
            job = None
            check()
        else:
            return
    raise PassingError(f"The download took more than {_DEADLINE_MINUTES} minutes.")
