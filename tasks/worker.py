"""Running a Celery worker on some of the queues."""

import importlib
import logging
import os
import signal
import socket
import warnings
from collections.abc import Sequence

import cv2
from celery import signals
from celery.exceptions import SecurityWarning
from threadpoolctl import threadpool_limits

from schemas.errors import ModelUnavailableError
from schemas.pipeline import Queue
from storage.database import transaction
from tasks import analysers, presence, scratch
from tasks.app import app
from workers import garbage
from workers.cores import usable_cores

log = logging.getLogger(__name__)

_TASK_MODULES = (
    "stages.fetch",
    "stages.decode",
    "stages.analyse",
    "stages.publish",
    "follow_ups",
    "maps",
    "playback",
    "train",
    "watch",
    "webhooks",
)
_DOWNLOADS_AT_ONCE = 4
_TRAINING_NICENESS = 5  # trailers come first
_MOST_CPU_PROCESSES = 8  # each decodes on several threads


def run(queues: Sequence[Queue], concurrency: int | None = None) -> None:
    """Work until stopped. A worker that cannot load its models raises, and takes no work."""
    with transaction() as db:
        recorded = analysers.recorded(db)
    modelled = analysers.prepare_for(queues, recorded)
    for module in _TASK_MODULES:
        importlib.import_module(f"tasks.{module}")
    garbage.collect_as_usual()
    if set(queues) == {Queue.TRAIN}:
        os.nice(_TRAINING_NICENESS)
        app.conf.worker_max_tasks_per_child = 1  # gives torch's memory back, on the GPU too

    @signals.worker_process_init.connect(weak=False)
    def start_child(**_: object) -> None:
        cv2.setNumThreads(1)  # the pool shares out the cores
        if Queue.TRAIN not in queues:
            threadpool_limits(1, "blas")  # or its threads spin after each small product
        try:
            # Here and not before, because neither CUDA nor OpenVINO survives a fork.
            for analyser in modelled:
                analyser.network  # noqa: B018
        except ModelUnavailableError as error:
            log.critical("%s", error)
            os.kill(os.getppid(), signal.SIGTERM)
        else:
            presence.announce(queues, chore=scratch.clear_abandoned)

    # It warns root of pickled messages, and only JSON is accepted.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={','.join(queue for queue in Queue if queue in queues)}",
            f"--hostname={'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}",
            f"--concurrency={concurrency or (1 if modelled else _processes_for(queues))}",
            "--loglevel=INFO",
            "--without-gossip",
            "--without-mingle",
        ]
    )


def _processes_for(queues: Sequence[Queue]) -> int:
    if Queue.CPU in queues:
        # At least two, so that a long decode does not hold up every other trailer.
        return min(max(usable_cores(), 2), _MOST_CPU_PROCESSES)
    return _DOWNLOADS_AT_ONCE if Queue.INGEST in queues else 1
