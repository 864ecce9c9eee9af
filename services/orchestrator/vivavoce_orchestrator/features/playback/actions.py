"""Create playback jobs, and find what there is to play."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from vivavoce_common.contracts.playback import COPY_FILE, PLAYBACK, POSTER_FILE
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.advance import advance
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules.events import Event
from vivavoce_orchestrator.core.interviews.rules.files import StepFile
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.interviews.rules.media import Media
from vivavoce_orchestrator.core.jobs import attempts
from vivavoce_orchestrator.core.jobs.actions import enqueue
from vivavoce_orchestrator.core.jobs.rules.forecast import is_paused
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.signals import next_look
from vivavoce_orchestrator.features.playback.rules import (
    Playback,
    download_name,
    hurry,
    playback_job,
)
from vivavoce_orchestrator.features.playback.worker_watch import WorkerWatch
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.refusals import NotFoundError


async def jobs_for(ctx: Context, events: Sequence[Event]) -> list[Job]:
    """A job for each video that has ended, so that no analysis waits for one."""
    ended = [event for event in events if event.type in ("video.completed", "video.failed")]
    if not ended or not ctx.once(WorkerWatch).expects_worker(now := clock.now()):
        return []
    interviews = await ctx.store.interviews.get_many({e.data["interviewId"] for e in ended})
    videos = [
        (interview, video)
        for event in ended
        if (interview := interviews.get(event.data["interviewId"]))
        and (video := interview.video(event.data["videoId"]))
        and video.status != "processing"
    ]
    recordings = await asyncio.gather(*(_recording(ctx, video) for _, video in videos))
    return [
        playback_job(interview, video, "low", now)
        for (interview, video), media in zip(videos, recordings, strict=True)
        if media
    ]


async def prepare(
    ctx: Context, interview: Interview, videos: Sequence[Video], now: datetime
) -> dict[str, Playback]:
    """The playback of each video that has a recording, for somebody who is about to watch.

    Its job moves ahead. A video that ended while there was no worker gets its job now.
    """
    has_worker, pauses = await asyncio.gather(
        ctx.once(WorkerWatch).has_worker(now), ctx.store.pauses.all()
    )
    is_running = has_worker and not is_paused(pauses, PLAYBACK, interview.tenant_id)

    async def prepare_one(video: Video) -> Playback | None:
        wanted = playback_job(interview, video, "high", now)
        # The job first: once it has finished, all its files are stored.
        job = await attempts.apply(ctx, wanted.id, hurry)
        playback = await _find_playback(ctx, interview, video)
        if playback is None or not is_running or (job and job.finished):
            return playback
        if job is None and (playback.copy or playback.poster):
            return playback  # Its job has since left the history.
        if job is None and video.status != "processing":
            await enqueue(ctx, [wanted])
            await advance(ctx, [interview.id], now)  # Takes the job back after an erasure.
        return replace(playback, preparing=True)

    found = await asyncio.gather(*map(prepare_one, videos))
    return {video.id: each for video, each in zip(videos, found, strict=True) if each}


async def require_playback(ctx: Context, interview: Interview, video: Video) -> Playback:
    """One video's playback as it is stored. Nothing is prepared."""
    playback = await _find_playback(ctx, interview, video)
    if playback is None:
        raise NotFoundError("recording")
    return playback


async def await_playback(
    ctx: Context, tenant_id: str, interview_id: str, video_id: str, seconds: float
) -> Playback:
    """One video's playback once it is prepared, or as it is after that long.

    A video that is still being analysed is not waited for.
    """
    deadline = time.monotonic() + seconds
    while True:
        change = ctx.signals.watch(interview_id)
        interview, video = await find_video(ctx, tenant_id, interview_id, video_id)
        playback = (await prepare(ctx, interview, [video], clock.now())).get(video_id)
        if playback is None:
            raise NotFoundError("recording")
        out_of_time = time.monotonic() >= deadline or ctx.signals.stopping.is_set()
        if not playback.preparing or video.status == "processing" or out_of_time:
            return playback
        await next_look(change, deadline)


async def find_video(
    ctx: Context, tenant_id: str, interview_id: str, video_id: str
) -> tuple[Interview, Video]:
    interview = await find_interview(ctx, tenant_id, interview_id)
    if not (video := interview.video(video_id)):
        raise NotFoundError("video")
    return interview, video


async def _find_playback(ctx: Context, interview: Interview, video: Video) -> Playback | None:
    """What is stored of the video, or None if it has no recording."""
    if not (media := await _recording(ctx, video)):
        return None
    copy, poster = await asyncio.gather(
        _stored(ctx, media, COPY_FILE), _stored(ctx, media, POSTER_FILE)
    )
    return Playback(download_name(interview, video), media, copy, poster, preparing=False)


async def _recording(ctx: Context, video: Video) -> Media | None:
    media = None if video.media_deleted else await ctx.store.media.get(video.media_id)
    return media if media and media.stored and media.content_type else None


async def _stored(ctx: Context, media: Media, name: str) -> StepFile | None:
    files = await ctx.store.files.named(media.id, PLAYBACK, name)
    return next((file for file in files if file.size is not None), None)
