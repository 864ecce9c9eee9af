"""Delete the data that is past its retention period."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.advance import advance, mark_changed
from vivavoce_orchestrator.core.interviews.media import delete_media
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.features.privacy.erase import erase_expired
from vivavoce_orchestrator.features.privacy.rules.retention import (
    Cutoffs,
    cutoffs,
    discard_media,
    has_ended_by,
)
from vivavoce_orchestrator.features.privacy.store.retention import Retention
from vivavoce_orchestrator.infra import clock


async def clean_up(ctx: Context, job: Job) -> dict[str, int]:
    """Delete what was due when the job was made, and give the counts."""
    counts = Counter[str]()
    # The policy is read for every batch, so that a new legal hold stops a long run.
    while tenant := await ctx.store.tenants.get(job.tenant_id):
        due = cutoffs(tenant.policy, ctx.settings.history_days, job.created_at)
        if due is None or not (deleted := await _delete_batch(ctx, job, due)):
            break
        counts.update(deleted)
    return dict(counts)


async def _delete_batch(ctx: Context, job: Job, due: Cutoffs) -> dict[str, int]:
    """Delete one batch of what is due, and return its counts, or nothing when all is done."""
    store, tenant_id, now = ctx.store, job.tenant_id, clock.now()
    if ids := await store[Retention].interviews(tenant_id, due.results):
        await erase_expired(ctx, job.id, tenant_id, sorted(ids), due.results, now)
        return {"interviews": len(ids)}
    if ids := await store[Retention].interviews_with_media(tenant_id, due.media):
        return {"media": await _discard_media(ctx, ids, due.media, now)}
    if ids := await store[Retention].unclaimed_media(tenant_id, due.uploads):
        return {"uploads": await _delete_unused(ctx, tenant_id, ids)}
    if ids := await store[Retention].jobs(tenant_id, due.history):
        return {"jobs": await store.jobs.delete(ids)}
    if ids := await store[Retention].events(tenant_id, due.history):
        return {"events": await store.events.delete(ids)}
    return {}


async def _discard_media(ctx: Context, ids: Sequence[str], by: datetime, now: datetime) -> int:
    interviews = await ctx.store.interviews.get_many(ids)
    ended = [interview for interview in interviews.values() if has_ended_by(interview, by)]
    saved = await ctx.store.interviews.save_many(
        mark_changed(discard_media(each)) for each in ended
    )
    await advance(ctx, [interview.id for interview in saved], now)
    return sum(len(interviews[interview.id].held_media()) for interview in saved)


async def _delete_unused(ctx: Context, tenant_id: str, media_ids: Sequence[str]) -> int:
    users = await ctx.store.interviews.get_many(await ctx.store[Retention].users_of(media_ids))
    held = {media_id for interview in users.values() for media_id in interview.held_media()}
    await ctx.store[Retention].note_claimed([each for each in media_ids if each in held])
    return await delete_media(ctx, tenant_id, [each for each in media_ids if each not in held])
