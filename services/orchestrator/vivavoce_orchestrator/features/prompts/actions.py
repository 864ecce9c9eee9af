"""Accept a prompt, and erase those that read an erased answer."""

from datetime import datetime

from vivavoce_common.contracts.prompts import PromptRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules.erased_videos import ErasedAnswer
from vivavoce_orchestrator.core.jobs.actions import submit_jobs
from vivavoce_orchestrator.core.jobs.rules.job import Job, Line, new_job
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant
from vivavoce_orchestrator.infra import idempotency
from vivavoce_orchestrator.infra.refusals import ConflictError

PROMPT = "prompt"


async def submit_prompt(
    ctx: Context, tenant: Tenant, request: PromptRequest, key: str | None, now: datetime
) -> Job:
    ctx.catalog.require(PROMPT)
    if request.interview_id:
        interview = await find_interview(ctx, tenant.id, request.interview_id)
        if interview.status == "processing":
            detail = "interviewId: its transcripts are not ready. Wait for it to end."
            raise ConflictError("interview_processing", detail)
    job = new_job(
        idempotency.resource_id("job", f"{tenant.id}/{PROMPT}", key),
        Line(PROMPT, tenant.id),
        request,
        now,
        priority=request.priority,
        start_at=request.start_at,
        interview_id=request.interview_id,
    )
    return (await submit_jobs(ctx, tenant, [job], request))[0]


async def erase_replies(ctx: Context, answer: ErasedAnswer) -> dict[str, int]:
    """Delete the prompts that were given the answer's transcript, since a reply may quote it."""
    jobs = await ctx.store.jobs.of_interview(answer.interview_id)
    prompts = [job for job in jobs if job.queue == PROMPT and job.step is None]
    told = [job.id for job in prompts if job.started_at and job.started_at <= answer.erased_at]
    return {"jobs": await ctx.store.jobs.delete(told)}
