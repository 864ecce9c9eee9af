"""Accept a prompt."""

from datetime import datetime

from vivavoce_common.contracts.prompts import PromptRequest
from vivavoce_orchestrator.actions.jobs import submit_jobs
from vivavoce_orchestrator.actions.read import find_interview
from vivavoce_orchestrator.context import Context
from vivavoce_orchestrator.domain import idempotency
from vivavoce_orchestrator.domain.jobs import Job, Line, new_job
from vivavoce_orchestrator.domain.refusals import ConflictError
from vivavoce_orchestrator.domain.tenants import Tenant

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
