"""Record what a worker or a handler reports of its attempt. A late report changes nothing."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

import structlog

from vivavoce_common.contracts.errors import DISK_FULL, RELEASED, Error
from vivavoce_common.contracts.messages import Heartbeat
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.rules.summary import Measures
from vivavoce_orchestrator.core.jobs import metrics
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import Job, State, Ticket
from vivavoce_orchestrator.infra.database import Document

log = structlog.get_logger()

MAX_CODE_LENGTH = 100
MAX_MESSAGE_LENGTH = 2000
"""A job keeps the error of every attempt, so each is cut to this."""
POSTPONEMENT = timedelta(seconds=15)
"""Short beside the life of a presigned address."""


async def start(ctx: Context, ticket: Ticket, worker: str | None, now: datetime) -> Job | None:
    return await apply(ctx, ticket.job_id, lambda job: lifecycle.start(job, ticket, worker, now))


async def heartbeat(
    ctx: Context, ticket: Ticket, worker: str | None, beat: Heartbeat, now: datetime
) -> bool:
    """Whether the worker should go on."""
    job = await apply(
        ctx,
        ticket.job_id,
        lambda job: lifecycle.heartbeat(
            job, ticket, worker, beat.progress, now, untimed=beat.untimed
        ),
    )
    return job is not None and lifecycle.holds(job, ticket, worker)


async def complete(
    ctx: Context, ticket: Ticket, result: str | None, measures: Measures | None, now: datetime
) -> None:
    """Complete a job, and store its result's JSON text in the same write."""
    await apply(
        ctx,
        ticket.job_id,
        lambda job: lifecycle.complete(job, ticket, now, measures),
        {"result": result},
    )


async def fail(
    ctx: Context,
    ticket: Ticket,
    worker: str | None,
    error: Error,
    now: datetime,
    not_before: timedelta = timedelta(0),
) -> None:
    error = Error(
        code=error.code[:MAX_CODE_LENGTH],
        message=error.message[:MAX_MESSAGE_LENGTH],
        retryable=error.retryable,
    )
    if error.code == DISK_FULL:
        await postpone(ctx, ticket, worker, error, now)
        return

    def rule(job: Job) -> Job:
        if error.code == RELEASED:
            return lifecycle.release(job, ticket, worker, now)
        queue = ctx.catalog.queue(job.queue)
        return lifecycle.fail(job, ticket, worker, error, queue, now, not_before=not_before)

    await apply(ctx, ticket.job_id, rule)


async def postpone(
    ctx: Context, ticket: Ticket, worker: str | None, cause: Error, now: datetime
) -> None:
    """Put off a job that cannot run until an operator acts. It costs no attempt, however often."""

    def rule(job: Job) -> Job:
        released = lifecycle.release(job, ticket, worker, now)
        if released is job:
            return job
        return lifecycle.queue_up(released, now + POSTPONEMENT, now).but(error=cause)

    await apply(ctx, ticket.job_id, rule)


async def apply(
    ctx: Context, job_id: str, rule: Callable[[Job], Job], attachments: Document | None = None
) -> Job | None:
    """Write one transition, and tell the log and the loops of it."""
    while before := await ctx.store.jobs.get(job_id):
        changed = rule(before)
        if changed is before:
            return before
        if job := await ctx.store.jobs.save(changed, attachments):
            if job.state is not before.state:
                report(ctx, [job])
            return job
    return None


def report(ctx: Context, jobs: Iterable[Job]) -> None:
    """Log and count each job that has just changed state, and wake the loops."""
    for job in jobs:
        failed = job.state is State.FAILED or (job.state is State.DELAYED and job.error)
        cause = {"code": job.error.code} if failed and job.error else {}
        write = log.warning if failed else log.info
        write(f"job.{job.state}", **job.ids, attempt=job.attempts, **cause)
        metrics.count(job)
        ctx.observations.note(job)
        ctx.signals.moved([job])
