"""Accept a request to analyse an interview again."""

from datetime import datetime

from vivavoce_common.contracts.submissions import ReanalysisRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.change_interview import command
from vivavoce_orchestrator.core.interviews.metering import admit_analysis
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.features.reanalysis import rules
from vivavoce_orchestrator.infra import idempotency


async def reanalyze(
    ctx: Context,
    caller: Caller,
    interview_id: str,
    request: ReanalysisRequest,
    key: str | None,
    now: datetime,
) -> Interview:
    request_id = idempotency.resource_id("ana", interview_id, key)
    fingerprint = idempotency.fingerprint(request)

    async def ask(interview: Interview) -> Interview:
        if request_id in interview.answers:
            idempotency.check_repeat(interview.answers[request_id], fingerprint)
            return interview
        steps = (await ctx.store.jobs.steps([interview.id]))[interview.id]
        changed = rules.reanalyze(interview, steps, request, caller.tenant, ctx.catalog)
        return changed.but(answers=interview.answers | {request_id: fingerprint})

    # A request that is refused, or repeated, is neither counted against the plan nor audited.
    interview = await find_interview(ctx, caller.tenant.id, interview_id)
    if await ask(interview) is not interview:
        await admit_analysis(ctx, caller.tenant, request_id, now)
        await audit(ctx, caller, "interview.reanalyzed", interview_id, now)
    return await command(ctx, caller.tenant.id, interview_id, ask, now)
