"""The Celery app. Postgres is the truth, so a message may be lost or doubled without harm."""

from celery import Celery
from kombu.transport import redis

from schemas.pipeline import Queue
from tasks import logs  # noqa: F401
from tasks.broker import broker_url

# Messages are acknowledged as they arrive, and leases bring back what a dead worker held. There
# is nothing to restore, and trying to crashes a worker whose Redis has just restarted.
redis.QoS.restore_at_shutdown = False


def _configuration() -> dict[str, object]:
    return {
        # Not only `broker_url`, which another project's CELERY_BROKER_URL would override.
        **dict.fromkeys(["broker_url", "broker_read_url", "broker_write_url"], broker_url()),
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_transport_options": {
            "queue_order_strategy": "priority",
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
        },
        "task_default_queue": Queue.CPU.value,
        "task_ignore_result": True,
        "task_acks_late": False,
        "task_time_limit": 12 * 3600,  # for a hang that stops even the lease's thread
        "worker_prefetch_multiplier": 1,
        "worker_disable_prefetch": True,
        "worker_proc_alive_timeout": 300,  # a pool child loads its models before it reports
        "worker_lost_wait": 1,  # no result is on its way from a child that died
        "worker_send_task_events": True,
        "enable_utc": False,  # the schedule goes by this machine's clock
        "beat_scheduler": "tasks.beat:SoleScheduler",
    }


app = Celery("matinee")
# Read on first use, since `matinee up` imports this before it has chosen Redis's port.
app.add_defaults(_configuration)
