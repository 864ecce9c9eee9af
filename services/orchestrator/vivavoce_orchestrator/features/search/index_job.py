"""Write a batch of interviews to the search server, or rebuild its whole index."""

from vivavoce_common.contracts.errors import JobError
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.actions import enqueue
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.features.search.indexing import (
    BATCH,
    entries_for,
    index_job,
    search_server,
    sync,
)
from vivavoce_orchestrator.features.search.store import Unindexed
from vivavoce_orchestrator.infra import clock, exact_json

QUEUE = Queue(
    concurrency=5,
    attempts=1_000_000,
    backoff_seconds=[2, 4, 8, 16, 30],
    timeout_seconds=6 * 3600,
    droppable=False,
)
"""It outlasts any outage, so the index catches up by itself. Nothing would redo a dropped
job. The timeout is for a rebuild.
"""


async def handle(ctx: Context, job: Job) -> dict[str, int]:
    ids = exact_json.decode(job.payload).get("interviewIds")
    if ids is None:
        return await _rebuild(ctx, job)
    refused = await sync(ctx, ids)
    if refused and len(ids) == 1:
        raise JobError("search_refused", f"The search server refused {ids[0]}: {refused[ids[0]]}.")
    await _try_each_alone(ctx, refused)
    return {"indexed": len(ids) - len(refused), "refused": len(refused)}


async def _rebuild(ctx: Context, job: Job) -> dict[str, int]:
    """Fill a new index and switch to it. The old one answers searches until then."""
    indexed, refused = 0, dict[str, str]()
    with search_server(ctx) as server:
        index = await server.begin_rebuild(f"{job.id}-{job.dispatch}")
        async for ids in ctx.store[Unindexed].every(BATCH):
            refused |= await server.fill(await entries_for(ctx, ids))
            indexed += len(ids)
        await server.finish_rebuild(index)
    await _try_each_alone(ctx, refused)
    return {"indexed": indexed - len(refused), "refused": len(refused)}


async def _try_each_alone(ctx: Context, refused: dict[str, str]) -> None:
    """Enqueue each refused interview by itself, so that it becomes its own dead letter and the rest
    of its batch completes.
    """
    interviews = await ctx.store.interviews.get_many(refused)
    await enqueue(ctx, [index_job([interview], clock.now()) for interview in interviews.values()])
