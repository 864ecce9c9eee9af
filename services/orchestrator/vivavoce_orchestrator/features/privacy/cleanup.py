"""One sweep of an erasure, or one round of a tenant's retention."""

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.features.privacy.erase import find_erasure, sweep
from vivavoce_orchestrator.features.privacy.retention import clean_up
from vivavoce_orchestrator.infra import exact_json

QUEUE = Queue(
    attempts=10, timeout_seconds=1800, concurrency=4, exempt_from_plans=True, droppable=False
)
"""An accepted erasure must be carried out, so an operator cannot drop it."""


async def handle(ctx: Context, job: Job) -> dict[str, int] | None:
    payload = exact_json.decode(job.payload)
    if "erasureId" not in payload:
        return await clean_up(ctx, job)
    await sweep(ctx, await find_erasure(ctx, job.tenant_id, payload["erasureId"]), payload["sweep"])
    return None
