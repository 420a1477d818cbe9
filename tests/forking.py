"""Running a command in a forked process that has the libraries loaded, which is most of its time.

Matinee's own modules are still imported afresh.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_LIBRARIES = (
    "bs4.dammit celery.canvas celery.app.base kombu.transport.redis minio numpy psutil psycopg2 "
    "pgvector.sqlalchemy pydantic_settings redis rich.progress sqlalchemy.dialects.postgresql typer"
)

_forking = multiprocessing.get_context("forkserver")
_forking.set_forkserver_preload([__name__, *_LIBRARIES.split()])


def execute(arguments, environment, stdin):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin)
        process = _forking.Process(target=_run, args=(arguments, environment, streams))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(s.read_text() for s in streams[1:]))


def _run(arguments, environment, streams):
    for number, (path, mode) in enumerate(zip(streams, "rww", strict=True)):
        with path.open(mode) as file:
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = ["matinee", *arguments], os.fdopen(0)
    from matinee.cli import main

    main()
