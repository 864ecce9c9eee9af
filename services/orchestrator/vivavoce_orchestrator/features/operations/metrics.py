"""What the orchestrator tells Prometheus.

Counters and histograms are this process's, and add up over replicas. Gauges are read from MongoDB
and RabbitMQ at each scrape, so every replica gives the same, and a query takes their `max`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

from vivavoce_orchestrator.core.jobs.rules.job import STATUS, Job, State
from vivavoce_orchestrator.features.operations.rules.health import Survey, diagnose
from vivavoce_orchestrator.features.operations.rules.queue_snapshot import QueueSurvey

_BUCKETS_SECONDS = (0.05, 0.25, 1, 2.5, 5, 10, 20, 40, 60, 120, 300, 600, 1800, 3600, 7200)

_registry = CollectorRegistry()
ProcessCollector(registry=_registry)
_finished = Counter(
    "vivavoce_jobs_finished_total", "Jobs that ended.", ["queue", "status"], registry=_registry
)
_retries = Counter(
    "vivavoce_job_retries_total",
    "Failed attempts that will be made again.",
    ["queue"],
    registry=_registry,
)
_waits = Histogram(
    "vivavoce_job_wait_seconds",
    "Time from being able to run to the start of the attempt that completed.",
    ["queue"],
    buckets=_BUCKETS_SECONDS,
    registry=_registry,
)
_durations = Histogram(
    "vivavoce_job_duration_seconds",
    "Time that the attempt which completed a job took.",
    ["queue"],
    buckets=_BUCKETS_SECONDS,
    registry=_registry,
)

_QUEUE_GAUGES: dict[str, tuple[str, Callable[[QueueSurvey], float | None]]] = {
    "oldest_wait_seconds": (
        "The longest wait of a job that lacks only its turn.",
        lambda queue: queue.oldest_wait.total_seconds(),
    ),
    "demand": ("Running jobs, plus those that limits and pauses allow.", lambda q: q.demand),
    "workers": ("Consumers of an analyzer's queue.", lambda queue: queue.workers),
    "stuck": ("Running jobs whose worker is silent.", lambda queue: queue.stuck),
    "paused": ("1 while the queue is stopped for all tenants.", lambda queue: queue.paused),
}


def count(job: Job) -> None:
    """Count a job that has just changed state."""
    if job.finished:
        _finished.labels(job.queue, job.status).inc()
    if job.state is State.DELAYED and job.error:
        _retries.labels(job.queue).inc()
    if job.state is State.COMPLETED and job.started_at and job.finished_at:
        _waits.labels(job.queue).observe(max(0, (job.started_at - job.run_at).total_seconds()))
        _durations.labels(job.queue).observe((job.finished_at - job.started_at).total_seconds())


def render(survey: Survey) -> bytes:
    for queue in survey.queues:  # A series must exist at 0, or `increase` misses its first rise.
        for status in ("completed", "failed", "cancelled"):
            _finished.labels(queue.name, status)
        for by_queue in (_retries, _waits, _durations):
            by_queue.labels(queue.name)
    return generate_latest(_registry) + generate_latest(_Gauges(survey))


@dataclass(frozen=True)
class _Gauges:
    survey: Survey

    def collect(self) -> Iterator[Metric]:
        queues = self.survey.queues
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
            (([each.name], each.status == "up") for each in self.survey.dependencies),
        )
        alarming = {(f.kind, f.queue or "") for f in diagnose(self.survey) if f.alarming}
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
