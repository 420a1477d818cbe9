"""The installation's figures, as Prometheus reads them. Any machine can serve all of them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from matinee.service.status import waiting
from schemas.errors import OutageError
from schemas.pipeline import Queue
from storage import catalogue, pointer, watches
from storage.database import transaction
from tasks import presence, tallies
from tasks.pipeline import PIPELINE
from tasks.tallies import Outcome


class _Matinee(Collector):
    def collect(self) -> Iterator[Metric]:
        """What one server knows is still given while the other is away."""
        answers = {"postgres": 0, "redis": 0}
        for server, read in (("postgres", _from_postgres), ("redis", _from_redis)):
            with suppress(OutageError):
                yield from list(read())
                answers[server] = 1
        yield _gauge("server_up", "Whether the server answers", "server", answers)


def registry() -> CollectorRegistry:
    metrics = CollectorRegistry()
    metrics.register(_Matinee())
    return metrics


def _from_postgres() -> Iterator[Metric]:
    with transaction() as db:
        queues, counts, now = waiting(db), catalogue.counts(db), pointer.read(db)
        watched = watches.listed(db)
    depths = {queue: each.depth for queue, each in queues.items()}
    waits = {queue: each.oldest_seconds for queue, each in queues.items()}
    times = {each.id: each.last_success.timestamp() if each.last_success else 0 for each in watched}
    yield _gauge("queue_depth", "Stages that wait, backlog included", "queue", depths)
    yield _gauge("queue_oldest_wait_seconds", "How long the oldest has been due", "queue", waits)
    yield _gauge("trailers", "Trailers in each state", "state", counts)
    yield _gauge("watch_last_success_timestamp_seconds", "0 before the first", "watch", times)
    if now:
        yield GaugeMetricFamily("matinee_served_version", "The served model", now.served.version)


def _from_redis() -> Iterator[Metric]:
    present, counted = presence.read(), tallies.read()
    roles = {role: present.counts[role] for role in (*Queue, presence.BEAT)}
    yield _gauge("processes", "Processes on each queue, and beats", "role", roles)
    seconds = HistogramMetricFamily("matinee_stage_seconds", "Of finished stages", labels=["stage"])
    failures = CounterMetricFamily(
        "matinee_stage_failures", "Attempts that ended unfinished", labels=["stage", "cause"]
    )
    for stage in PIPELINE:
        for outcome in Outcome:
            own = [each for each in counted if (each.stage, each.outcome) == (stage.name, outcome)]
            if outcome is Outcome.DONE:
                buckets = [
                    (floatToGoString(bound), sum(t.attempts for t in own if t.bound <= bound))  # type: ignore[no-untyped-call]
                    for bound in tallies.BOUNDS
                ]
                seconds.add_metric([stage.name], buckets, sum(each.seconds for each in own))
            else:
                failures.add_metric([stage.name, outcome], sum(each.attempts for each in own))
    yield from (seconds, failures)


def _gauge(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(f"matinee_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([str(key)], value)
    return gauge
