"""Erase one answer of an interview, in the same three steps as `erase` takes for a whole one."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.change_interview import command
from vivavoce_orchestrator.core.interviews.media import delete_media
from vivavoce_orchestrator.core.interviews.metering import delete_jobs
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules.erased_videos import ErasedAnswer
from vivavoce_orchestrator.core.jobs.actions import enqueue
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller, check_no_hold
from vivavoce_orchestrator.features.privacy.rules import videos
from vivavoce_orchestrator.features.privacy.rules.erasures import Erasure, sweep_job
from vivavoce_orchestrator.features.privacy.store.erasures import Erasures
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.refusals import NotFoundError


async def erase_video(
    ctx: Context, caller: Caller, interview_id: str, video_id: str, now: datetime
) -> Erasure:
    """Erase an answer with its retakes. Asked again, it gives the same receipt."""
    interview = await find_interview(ctx, caller.tenant.id, interview_id)
    if (video := interview.video(video_id)) is None:
        tombstone = interview.tombstone_of(video_id)
        if tombstone and (first := await ctx.store[Erasures].get(tombstone.erasure_id)):
            return first
        raise NotFoundError("video")
    check_no_hold(caller.tenant.policy)
    recordings = await ctx.store.media.get_many(videos.media_of(video))
    jobs = await ctx.store.jobs.of_interview(interview_id)
    erasure = videos.draft(interview, video, len(recordings), jobs, now)
    await audit(ctx, caller, "video.erased", interview_id, now)
    await ctx.store[Erasures].insert(erasure)
    await _bury(ctx, erasure)
    await enqueue(ctx, [sweep_job(erasure, now)])
    return erasure


async def sweep_video(ctx: Context, erasure: Erasure) -> Counter[str]:
    """Remove all that derives from the erasure's answer, if it has one, and count it."""
    derived = Counter[str]()
    if (answer := await _bury(ctx, erasure)) is None:
        return derived
    store, media_ids = ctx.store, answer.tombstone.media_ids
    own = videos.jobs_on(await store.jobs.of_interview(answer.interview_id), media_ids)
    await delete_jobs(ctx, own)
    await delete_media(ctx, answer.tenant_id, media_ids)
    for erase in [each for feature in ctx.features.values() for each in feature.video_erasers]:
        derived.update(await erase(ctx, answer))
    # The events are read first, so that none is newer than the list of jobs.
    events = await store.events.of_interview(answer.interview_id)
    job_ids = {job.id for job in await store.jobs.of_interview(answer.interview_id)}
    derived["events"] += await store.events.blank(videos.events_of(answer, events, job_ids))
    return derived


async def _bury(ctx: Context, erasure: Erasure) -> ErasedAnswer | None:
    """Set the tombstone if it is missing. Gives None once the whole interview is erased."""
    if (target := erasure.video) is None:
        return None
    with suppress(NotFoundError):
        interview = await command(
            ctx,
            erasure.tenant_id,
            target.interview_id,
            lambda current: videos.bury(current, erasure.id, target.digest),
            clock.now(),
        )
        now = clock.now()
        noted = await ctx.store[Erasures].update(erasure.id, lambda e: videos.note_buried(e, now))
        tombstone = videos.tombstone_in(interview, erasure.id)
        if tombstone and noted and noted.video:
            erased_at = noted.video.erased_at or now
            return ErasedAnswer(erasure.tenant_id, interview.id, tombstone, erased_at)
    return None
