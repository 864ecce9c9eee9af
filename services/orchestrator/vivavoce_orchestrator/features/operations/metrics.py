"""The Prometheus gauges. They are read from MongoDB and RabbitMQ at each scrape, so every replica
gives the same, and a query takes their `max`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from prometheus_client import (
    Metric,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

from vivavoce_orchestrator.core.jobs import metrics as job_metrics
from vivavoce_orchestrator.core.jobs.rules.job import STATUS
from vivavoce_orchestrator.features.operations.rules.health import Snapshot, diagnose
from vivavoce_orchestrator.features.operations.rules.queue_snapshot import QueueSnapshot

_QUEUE_GAUGES: dict[str, tuple[str, Callable[[QueueSnapshot], float | None]]] = {
    "oldest_wait_seconds": (
        "The longest wait of a job that lacks only its turn.",
        lambda queue: queue.oldest_wait.total_seconds(),
    ),
    "demand": ("Running jobs, plus those that limits and pauses allow.", lambda q: q.demand),
    "workers": ("Consumers of an analyzer's queue.", lambda queue: queue.workers),
    "stuck": ("Running jobs whose worker is silent.", lambda queue: queue.stuck),
    "paused": ("1 while the queue is stopped for all tenants.", lambda queue: queue.paused),
}


def render(snapshot: Snapshot) -> bytes:
    """The whole metrics page: this process's counters, and the gauges."""
    counters = job_metrics.render(queue.name for queue in snapshot.queues)
    return counters + generate_latest(_Gauges(snapshot))


@dataclass(frozen=True)
class _Gauges:
    snapshot: Snapshot

    def collect(self) -> Iterator[Metric]:
        queues = self.snapshot.queues
        yield _gauge(
            "queue_jobs",
            "Jobs that have not been cleared.",
            ["queue", "status"],
            (
                ([queue.name, status], queue.counts.with_status(status))
                for queue in queues
                for status in dict.fromkeys(STATUS.values())
            ),
        )
        for name, (meaning, read) in _QUEUE_GAUGES.items():
            yield _gauge(f"queue_{name}", meaning, ["queue"], (([q.name], read(q)) for q in queues))
        yield _gauge(
            "dependency_up",
            "1 while this replica can use the service.",
            ["dependency"],
            (([each.name], each.status == "up") for each in self.snapshot.dependencies),
        )
        alarming = {(f.kind, f.queue or "") for f in diagnose(self.snapshot) if f.alarming}
        yield _gauge(
            "problem",
            "1 for each problem that is worth an alert if it lasts.",
            ["kind", "queue"],
            ((list(labels), 1) for labels in sorted(alarming)),
        )


def _gauge(
    name: str, meaning: str, labels: list[str], samples: Iterable[tuple[list[str], float | None]]
) -> Metric:
    gauge = GaugeMetricFamily(f"vivavoce_{name}", meaning, labels=labels)
    for values, value in samples:
        if value is not None:
            gauge.add_metric(values, value)
    return gauge
