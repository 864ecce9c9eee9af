"""Change an interview after it was accepted: answers, retakes, close, cancel and retry."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from datetime import datetime

from vivavoce_common.contracts.submissions import AnswerRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.advance import advance, mark_changed
from vivavoce_orchestrator.core.interviews.metering import admit_analysis
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules import commands
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.interviews.submit import uploads_of
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant, check_no_hold
from vivavoce_orchestrator.infra import idempotency
from vivavoce_orchestrator.infra.database import StoreError


async def put_video(
    ctx: Context,
    tenant: Tenant,
    interview_id: str,
    video_id: str,
    answer: AnswerRequest,
    key: str | None,
    now: datetime,
) -> Interview:
    answer_id = idempotency.resource_id("ans", interview_id, key)
    fingerprint = idempotency.fingerprint([video_id, answer])
    uploads = await uploads_of(ctx, [answer])

    def put(interview: Interview) -> Interview:
        if answer_id in interview.answers:
            idempotency.check_repeat(interview.answers[answer_id], fingerprint)
            return interview
        if interview.video(video_id):  # A good retake deletes the answer before it.
            check_no_hold(tenant.policy)
        changed = commands.put_video(interview, video_id, answer, uploads, now)
        return changed.but(answers=interview.answers | {answer_id: fingerprint})

    # A request that is refused, or repeated, does not count against the plan.
    interview = await find_interview(ctx, tenant.id, interview_id)
    if put(interview) is not interview:
        await admit_analysis(ctx, tenant, answer_id, now)
    return await command(ctx, tenant.id, interview_id, put, now)


async def close(ctx: Context, tenant_id: str, interview_id: str, now: datetime) -> Interview:
    return await command(ctx, tenant_id, interview_id, commands.close, now)


async def cancel(ctx: Context, tenant_id: str, interview_id: str, now: datetime) -> Interview:
    return await command(ctx, tenant_id, interview_id, lambda i: commands.cancel(i, now), now)


async def retry(
    ctx: Context,
    tenant_id: str,
    interview_id: str,
    now: datetime,
    only: Collection[str] | None = None,
) -> Interview:
    """Run again the steps that did not complete, or `only` those with these ids."""
    steps = (await ctx.store.jobs.steps([interview_id]))[interview_id]
    chosen = [job for job in steps if only is None or job.id in only]
    return await command(ctx, tenant_id, interview_id, lambda i: commands.retry(i, chosen), now)


async def command(
    ctx: Context,
    tenant_id: str,
    interview_id: str,
    rule: Callable[[Interview], Interview | Awaitable[Interview]],
    now: datetime,
) -> Interview:
    """Apply a rule until its write wins, and then do what follows from it.

    A rule that must read more is async, and reads again each time that its write loses.
    """
    while True:
        interview = await find_interview(ctx, tenant_id, interview_id)
        outcome = rule(interview)
        changed = outcome if isinstance(outcome, Interview) else await outcome
        if changed is interview:
            return interview
        if saved := await ctx.store.interviews.save(mark_changed(changed)):
            break
        if await ctx.store.interviews.any_uses(changed.media_ids, besides=interview_id):
            raise commands.upload_in_use()
    with suppress(StoreError):  # The change is durable whatever happens now.
        await advance(ctx, [interview_id], now)
        return await find_interview(ctx, tenant_id, interview_id)
    return saved
