"""Jobs that a caller submits, retries or cancels one by one."""

from collections.abc import Sequence
from datetime import datetime

from vivavoce_common.telemetry.tracing import current_traceparent
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.advance import advance
from vivavoce_orchestrator.core.interviews.announce import announce_finished
from vivavoce_orchestrator.core.interviews.read import find_job
from vivavoce_orchestrator.core.jobs import attempts
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.tenants.access import count_submission
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant
from vivavoce_orchestrator.infra import idempotency


async def enqueue(ctx: Context, jobs: Sequence[Job]) -> list[Job]:
    """Create those of the jobs that do not exist yet, and give them."""
    inserted = await ctx.store.jobs.insert_each(jobs)
    created = [job for job, fresh in zip(jobs, inserted, strict=True) if fresh]
    ctx.signals.moved(created)
    return created


async def admit(ctx: Context, tenant: Tenant, first: Job, request: object) -> bool:
    """Refuse a request that is over the plan or reuses a key, and say whether it is new.

    Asking again for the same request does not count against the plan twice.
    """
    ctx.catalog.require(first.queue)
    if earlier := await ctx.store.jobs.get(first.id):
        idempotency.check_repeat(earlier.fingerprint, idempotency.fingerprint(request))
        return False
    await count_submission(ctx, tenant, first.id)
    return True


async def submit_jobs(
    ctx: Context, tenant: Tenant, jobs: Sequence[Job], request: object
) -> list[Job]:
    """Accept one request's jobs. Give the first its id with `idempotency.resource_id`, and derive
    the others' from that, so that repeating the request finds them, or finishes creating them.
    """
    fingerprint, trace = idempotency.fingerprint(request), current_traceparent()
    first, *others = (job.but(fingerprint=fingerprint, trace=trace) for job in jobs)
    if await admit(ctx, tenant, first, request):
        await enqueue(ctx, [first])
    idempotency.check_repeat((await find_job(ctx, tenant.id, first.id)).fingerprint, fingerprint)
    await enqueue(ctx, others)
    # If their interview was erased meanwhile, advancing it takes these writes back.
    await advance(ctx, {job.interview_id for job in jobs if job.interview_id}, first.created_at)
    stored = await ctx.store.jobs.get_many([job.id for job in jobs])
    return [stored.get(job.id, job) for job in jobs]


async def retry_job(ctx: Context, job: Job, now: datetime) -> None:
    """Start a new run of a job that failed or was cancelled, and is not an interview's step."""
    if job.marked:
        await announce_finished(ctx, [job])
    await attempts.apply(ctx, job.id, lambda j: lifecycle.revive(j, now) if j.run == job.run else j)


async def cancel_job(ctx: Context, job: Job, now: datetime) -> None:
    """Cancel a job.

    A cancelled step ends its video as `partial` or `failed`, and is open to retry.
    """
    await attempts.apply(ctx, job.id, lambda current: lifecycle.cancel(current, now))
