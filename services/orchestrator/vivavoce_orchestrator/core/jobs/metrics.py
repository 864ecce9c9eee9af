"""This process's Prometheus counters and histograms of jobs. They add up over replicas."""

from collections.abc import Iterable

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from vivavoce_orchestrator.core.jobs.rules.job import Job, State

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


def count(job: Job) -> None:
    """Count a job that has just changed state."""
    if job.finished:
        _finished.labels(job.queue, job.status).inc()
    if job.state is State.DELAYED and job.error:
        _retries.labels(job.queue).inc()
    if job.state is State.COMPLETED and job.started_at and job.finished_at:
        _waits.labels(job.queue).observe(max(0, (job.started_at - job.run_at).total_seconds()))
        _durations.labels(job.queue).observe((job.finished_at - job.started_at).total_seconds())


def render(queues: Iterable[str]) -> bytes:
    for queue in queues:  # A series must exist at 0, or `increase` misses its first rise.
        for status in ("completed", "failed", "cancelled"):
            _finished.labels(queue, status)
        for by_queue in (_retries, _waits, _durations):
            by_queue.labels(queue)
    return generate_latest(_registry)
