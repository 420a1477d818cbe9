"""The process that `download` starts: a job on standard input, and a report on standard output."""

import gc
import os
import pickle
import signal
import sys
import threading

from schemas.errors import MatineeError
from workers.ingest.job import Job

# yt-dlp loads these if it can, and they would only cost time.
_UNUSED_LIBRARIES = ("cffi", "curl_cffi", "mutagen", "secretstorage", "websockets")


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr
    sys.modules.update(dict.fromkeys(_UNUSED_LIBRARIES))  # type: ignore[arg-type]
    os.environ["DENO_NO_UPDATE_CHECK"] = "1"
    gc.set_threshold(100_000)  # starting up makes many objects, and little garbage
    pipe.write(report(job))
    pipe.flush()
    os._exit(0)  # nothing is left to save, and taking yt-dlp apart is slow


def report(job: Job) -> bytes:
    """The job's result or its error, pickled. This fences in the calling process for good."""
    from workers.ingest import guard, videos
    from workers.ingest.browser import Browser

    try:
        guard.install(job.access)
        browser = Browser(job)
    except MatineeError as error:
        return pickle.dumps(error)
    try:
        return pickle.dumps(videos.find(browser, job))
    except Exception as error:
        return pickle.dumps(browser.explain(error))


def _die_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
