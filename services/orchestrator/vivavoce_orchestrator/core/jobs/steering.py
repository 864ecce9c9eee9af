"""Retry and cancel jobs for a caller. Whatever is done is audited, and nothing that is refused."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews import change_interview
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules import commands
from vivavoce_orchestrator.core.jobs.actions import cancel_job, retry_job
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, Job
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.infra.refusals import ConflictError, NotFoundError

RETRIES_AT_ONCE = 20


class RetryCheck(NamedTuple):
    """What a feature declares, among its `extensions`, to refuse a retry that would run nothing."""

    queue: str
    check: Callable[[Context, Job], Awaitable[None]]
    """Raises ConflictError or NotFoundError."""


async def retry(ctx: Context, caller: Caller, job: Job, now: datetime) -> None:
    """Start a new run of a job, or refuse with the reason why nothing would run."""
    await _retry_together(ctx, caller, [job], now)


async def retry_many(
    ctx: Context, caller: Caller | None, jobs: Sequence[Job], now: datetime
) -> int:
    """Retry those of the jobs that can be, and count them.

    Give no caller where the whole action has an audit entry already.
    """

    async def retry_group(group: Sequence[Job]) -> int:
        with suppress(ConflictError, NotFoundError):
            return await _retry_together(ctx, caller, group, now)
        return 0

    # An interview's steps go back together, so that it ends once more and not once for each.
    together: defaultdict[str | None, list[Job]] = defaultdict(list)
    for job in jobs:
        together[job.interview_id if job.step else job.id].append(job)
    groups, retried = list(together.values()), 0
    for place in range(0, len(groups), RETRIES_AT_ONCE):
        some = groups[place : place + RETRIES_AT_ONCE]
        retried += sum(await asyncio.gather(*map(retry_group, some)))
    return retried


async def cancel(ctx: Context, caller: Caller, job: Job, now: datetime) -> bool:
    """Cancel a job. False where it has finished already."""
    if job.finished:
        return False
    await audit(ctx, caller, "job.cancelled", job.id, now, job.tenant_id)
    await cancel_job(ctx, job, now)
    return True


async def _retry_together(
    ctx: Context, caller: Caller | None, jobs: Sequence[Job], now: datetime
) -> int:
    """Retry one job, or steps of one interview. Refuse unless some of them will run."""
    first = jobs[0]
    interview_id = first.interview_id if first.step else None
    due = [job for job in jobs if job.state in GIVEN_UP]
    if not due:
        detail = f"The job is {first.status}, so there is nothing to retry."
        raise ConflictError("not_failed", detail)
    if lifecycle.is_superseded(first):
        raise ConflictError(lifecycle.REPLAYED, "A replay took its place. Retry that one instead.")
    for declared in ctx.extensions(RetryCheck):
        if declared.queue == first.queue:
            await declared.check(ctx, first)
    if interview_id:
        steps = (await ctx.store.jobs.steps([interview_id]))[interview_id]
        interview = await find_interview(ctx, first.tenant_id, interview_id)
        due = commands.check_retry(interview, steps, due)

    if caller:
        await asyncio.gather(
            *(audit(ctx, caller, "job.retried", job.id, now, job.tenant_id) for job in due)
        )
    if interview_id:
        only = [job.id for job in due]
        await change_interview.retry(ctx, first.tenant_id, interview_id, now, only=only)
    else:
        await retry_job(ctx, first, now)
    return len(due)
