"""Each line of a log names its task, and so its trailer. None shows a link's secrets."""

import logging

from celery import current_task, signals

from schemas.links import without_secrets


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.task = f"[{current_task.request.id}] " if current_task else ""
        return without_secrets(super().format(record))


@signals.after_setup_logger.connect
def _install(logger: logging.Logger, **_: object) -> None:
    for handler in logger.handlers:
        handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(task)s%(message)s"))
