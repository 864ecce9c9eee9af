"""What an operator is told of the queues."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from vivavoce_common.contracts.base import Model
from vivavoce_common.contracts.interviews import JobStatus
from vivavoce_common.contracts.jobs import JobResource
from vivavoce_common.contracts.tolerance import Open

HealthStatus = Literal["healthy", "degraded", "unhealthy"]
StatusFilter = Literal[JobStatus, "pending", "processing", ""]
"""A job's status, or one of the two words that the stats use. Empty is any."""


class QueueStats(Model):
    queue: str
    waiting: int
    active: int
    delayed: int
    completed: int
    failed: int
    cancelled: int
    paused: bool
    paused_tenants: list[str] = Field(
        default_factory=list,
        description="The tenants that have stopped it for themselves. Absent if none has.",
        exclude_if=lambda tenants: not tenants,
    )


class Stats(Model):
    total: int
    pending: int = Field(description="Waiting or delayed.")
    processing: int
    completed: int
    failed: int
    cancelled: int
    stuck: int = Field(description="Of those processing, the ones whose worker is silent.")
    avg_processing_time: int = Field(description="Of completed jobs, in milliseconds.")
    last_processed_at: datetime | None
    queues: list[QueueStats]


class Health(Model):
    status: Open[HealthStatus]
    issues: list[str]
    recommendations: list[str] = Field(description="The cure for the issue at the same place.")
    stuck_jobs: int
    error_rate: float = Field(description="Of the jobs that lately ended, from 0 to 1.")


class Dependency(Model):
    name: str
    status: Open[Literal["up", "down"]]
    latency_ms: float
    problem: str | None = None
    recommendation: str | None = None


class QueueDetail(QueueStats):
    workers: int | None = Field(description="Null for a built-in queue, or with RabbitMQ down.")
    demand: int
    oldest_wait_seconds: float
    stuck: int


class BusyWorker(Model):
    name: str | None = Field(description="Null for workers that give none.")
    queue: str
    job_ids: list[str]
    last_heard_at: datetime | None


class IssueKind(Model):
    kind: str = Field(description="As in an alert, such as `no_worker` or `error_rate`.")
    queue: str | None = None


class DetailedHealth(Health):
    issue_kinds: list[IssueKind] = Field(
        default_factory=list, description="What the issue at the same place is about."
    )
    dependencies: list[Dependency]
    queues: list[QueueDetail]
    workers: list[BusyWorker]


class ListedJob(JobResource):
    """Without its result. The two ids are given only for the caller's own tenant."""

    candidate_id: str | None = None
    external_id: str | None = None


class JobList(Model):
    jobs: list[ListedJob]
    total: int
    page: int
    limit: int


class Cause(Model):
    """The dead letters of one queue that failed alike: with one code and message, at one host."""

    id: str = Field("", description="Selects its jobs, as the parameter `cause`.")
    queue: str
    code: str
    count: int
    message: str = Field(description="Of the latest.")
    last_failed_at: datetime


class DeadLetters(Model):
    causes: list[Cause]


class Point(Model):
    """The jobs that ended in the period that starts at `time`."""

    time: datetime
    completed: int = 0
    failed: int = 0
    avg_wait_seconds: float | None = None
    max_wait_seconds: float | None = None


class History(Model):
    step_seconds: int
    points: list[Point]


class Demand(Model):
    demand: int


class Outcome(Model):
    success: bool = True
    message: str


class Retried(Outcome):
    retried: int
    skipped: int = Field(
        description="Steps whose interview was cancelled or erased, or that would run nothing."
    )


class Cleared(Outcome):
    cleared: int
    cancelled: int
