"""Retry and cancel an interview for a caller. Only what changes something is audited."""

from collections.abc import Collection
from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews import change_interview
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules import commands
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller


async def retry_interview(
    ctx: Context,
    caller: Caller,
    interview_id: str,
    now: datetime,
    only: Collection[str] | None = None,
) -> Interview:
    """Run again the steps that did not complete, or `only` those with these ids."""
    steps = await ctx.store.jobs.steps_of(interview_id)
    interview = await find_interview(ctx, caller.tenant.id, interview_id)
    chosen = [job for job in steps if only is None or job.id in only]
    if commands.retry(interview, chosen) is interview:
        return interview
    await audit(ctx, caller, "interview.retried", interview_id, now)
    return await change_interview.retry(ctx, caller.tenant.id, interview_id, now, only)


async def cancel_interview(
    ctx: Context, caller: Caller, interview_id: str, now: datetime
) -> Interview:
    interview = await find_interview(ctx, caller.tenant.id, interview_id)
    if commands.cancel(interview, now) is interview:
        return interview
    await audit(ctx, caller, "interview.cancelled", interview_id, now)
    return await change_interview.cancel(ctx, caller.tenant.id, interview_id, now)
