"""Tell a feature that bills of every completed step, and let it refuse new work.

A completed step stays marked until it has been recorded. Only a new run and a deletion take the
mark away sooner, so each of those records the step first, and is guarded by its version.
"""

from collections.abc import Awaitable, Callable, Collection
from datetime import datetime
from typing import NamedTuple

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.tenants.access import count_submission
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant

DELETED_AT_ONCE = 500
"""Each is a clause of one query."""


class Meter(NamedTuple):
    """What a feature declares, among its `extensions`, to count analyses."""

    record: Callable[[Context, Collection[Job], Collection[Job]], Awaitable[None]]
    """Takes the steps to record, and all the steps of their videos. It must be safe to repeat."""
    check: Callable[[Context, Tenant, datetime], Awaitable[None]]
    """Raises a refusal if the tenant may ask for no more analyses."""


async def admit_analysis(ctx: Context, tenant: Tenant, request_id: str, now: datetime) -> None:
    """Refuse a request for analyses that is over the tenant's plan, or else count it."""
    for meter in ctx.extensions(Meter):
        await meter.check(ctx, tenant, now)
    await count_submission(ctx, tenant, request_id)


async def record_steps(ctx: Context, due: Collection[Job], steps: Collection[Job]) -> None:
    """Record those of the `due` steps that have completed. `steps` are all of their videos'."""
    for meter in ctx.extensions(Meter):
        await meter.record(ctx, due, steps)


async def delete_jobs(ctx: Context, jobs: Collection[Job]) -> None:
    """Delete jobs, having recorded each step that completed, even since it was read."""
    while jobs:
        await record_steps(ctx, jobs, jobs)
        listed = list(jobs)
        deleted = 0
        for start in range(0, len(listed), DELETED_AT_ONCE):
            deleted += await ctx.store.jobs.delete_unchanged(
                listed[start : start + DELETED_AT_ONCE]
            )
        if deleted == len(jobs):
            return
        jobs = (await ctx.store.jobs.get_many([job.id for job in jobs])).values()
