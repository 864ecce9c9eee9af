"""The list of jobs, one job's log, and the dead letters."""

import json
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Body, Query, Request, Response

from vivavoce_common.contracts.operations import StatusFilter
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews import read
from vivavoce_orchestrator.core.jobs import actions as jobs
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.dashboard.formats import counted
from vivavoce_orchestrator.dashboard.pages import PAGE_ROWS, Outcome, render, section
from vivavoce_orchestrator.dashboard.sessions import Integrator, Operator, Viewer
from vivavoce_orchestrator.features.operations import controls
from vivavoce_orchestrator.features.operations import stats as operations
from vivavoce_orchestrator.features.operations.routes.queue import MAX_PAGE_NUMBER
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.refusals import ConflictError, NotFoundError
from vivavoce_orchestrator.web.parameters import MAX_PAGE, Ctx

router = section()

Verb = Literal["retry", "cancel"]
_DONE: dict[Verb, str] = {"retry": "retried", "cancel": "cancelled"}


@router.get("/jobs")
async def jobs_page(
    ctx: Ctx,
    caller: Operator,
    request: Request,
    status: StatusFilter = "",
    queue: str = "",
    q: str = "",
    page: Annotated[int, Query(ge=1, le=MAX_PAGE_NUMBER)] = 1,
) -> Response:
    found = await operations.list_jobs(
        ctx, caller, status=status, queue=queue, q=q.strip(), page=page, limit=PAGE_ROWS
    )
    return render(request, "jobs.html", found=found, queues=list(ctx.catalog.queues))


@router.get("/jobs/{job_id}")
async def job_page(ctx: Ctx, caller: Viewer, request: Request, job_id: str) -> Response:
    job = await read.find_job(ctx, caller.scope, job_id)
    # A result is interview data. A step's is on the review page, which audits each viewing.
    with_result = job.tenant_id == caller.tenant.id and job.step is None
    shown = await read.show_job(ctx, job) if with_result else read.job_resource(ctx, job)
    result = shown.result and json.dumps(shown.result, indent=2, ensure_ascii=False)
    return render(request, "job.html", job=shown, result=result)


@router.post("/jobs/{job_id}/{verb}")
async def steer_job(ctx: Ctx, caller: Integrator, job_id: str, verb: Verb) -> Outcome:
    await _steer(ctx, caller, job_id, verb)
    return Outcome(message=f"{_DONE[verb].capitalize()} the job.")


@router.post("/jobs/{verb}")
async def steer_jobs(
    ctx: Ctx,
    caller: Operator,
    verb: Verb,
    ids: Annotated[list[str], Body(embed=True, max_length=MAX_PAGE)],
) -> Outcome:
    done = 0
    for job_id in ids:
        with suppress(ConflictError, NotFoundError):
            await _steer(ctx, caller, job_id, verb)
            done += 1
    skipped = f" Skipped {len(ids) - done} that could not be." if done < len(ids) else ""
    return Outcome(message=f"{_DONE[verb].capitalize()} {counted(done, 'job')}.{skipped}")


@router.get("/dead-letters")
async def dead_letters_page(ctx: Ctx, caller: Operator, request: Request) -> Response:
    causes = await operations.dead_letters(ctx, caller.scope)
    return render(request, "dead_letters.html", causes=causes)


@router.post("/dead-letters/retry")
async def retry_dead_letters(
    ctx: Ctx, caller: Operator, queue: str | None = None, code: str | None = None
) -> Outcome:
    retried = await controls.retry_failed(ctx, caller, queue, clock.now(), code)
    return Outcome(message=retried.message)


async def _steer(ctx: Context, caller: Caller, job_id: str, verb: Verb) -> None:
    job, now = await read.find_job(ctx, caller.scope, job_id), clock.now()
    if verb == "cancel" and job.finished:
        raise ConflictError("finished", f"The job is {job.status}, so there is nothing to cancel.")
    if job.tenant_id != caller.tenant.id:
        await audit(ctx, caller, f"job.{_DONE[verb]}", job.id, now, job.tenant_id)
    await (jobs.retry_job if verb == "retry" else jobs.cancel_job)(ctx, job, now)
