"""Find interviews and jobs, and show them as the API does."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic_core import from_json

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.fields import without_secrets
from vivavoce_common.contracts.interviews import InterviewResource, StepResource, VideoResource
from vivavoce_common.contracts.jobs import JobResource
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.results import parsed, result_texts, results_of
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.interviews.rules.plan import plan, stages
from vivavoce_orchestrator.core.interviews.submit import Accepted
from vivavoce_orchestrator.core.jobs.rules.forecast import waiting_reason
from vivavoce_orchestrator.core.jobs.rules.job import Job, State
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH
from vivavoce_orchestrator.core.signals import next_change
from vivavoce_orchestrator.infra import exact_json
from vivavoce_orchestrator.infra.offloading import in_turns
from vivavoce_orchestrator.infra.refusals import NotFoundError

LISTED_AT_ONCE = 25
"""Interviews whose steps are in memory together. A garbage collection walks them all."""
RESULT_FIELDS = {"videos": {"__all__": {"results"}}}
"""To exclude from the dump of a resource that was read without its results."""


class Unparsed(NamedTuple):
    resource: InterviewResource
    """Without its results."""
    results: dict[str, dict[str, str]]
    """Their JSON text, by video and analysis."""


async def find_interview(ctx: Context, tenant_id: str | None, interview_id: str) -> Interview:
    """Read an interview. Raises NotFoundError if it is erased or another tenant's."""
    interview = await ctx.store.interviews.of_tenant(tenant_id, interview_id)
    if interview is None or interview.erasure_id:
        raise NotFoundError("interview")
    if tenant_id is None:  # A link has no key, which would have stopped with its tenant.
        tenant = await ctx.store.tenants.get(interview.tenant_id)
        if tenant and tenant.erasure_id:
            raise NotFoundError("interview")
    return interview


async def find_job(ctx: Context, tenant_id: str | None, job_id: str) -> Job:
    job = await ctx.store.jobs.of_tenant(tenant_id, job_id)
    if job is None:
        raise NotFoundError("job")
    if job.interview_id:
        await find_interview(ctx, tenant_id, job.interview_id)
    return job


async def await_end(ctx: Context, tenant_id: str, interview_id: str, seconds: float) -> Interview:
    """Wait up to `seconds` for the interview to end, and return it as it is then."""
    deadline = time.monotonic() + seconds
    while True:
        change = ctx.signals.watch(interview_id)
        interview = await find_interview(ctx, tenant_id, interview_id)
        out_of_time = time.monotonic() >= deadline or ctx.signals.stopping.is_set()
        if interview.status != "processing" or out_of_time:
            return interview
        await next_change(change, deadline)


async def show_interview(ctx: Context, interview: Interview, now: datetime) -> InterviewResource:
    """The whole resource, with its results."""
    resource, texts = await show_unparsed(ctx, interview, now)
    videos = [
        video.model_copy(update={"results": await parsed(texts[video.id])})
        for video in resource.videos
    ]
    return resource.model_copy(update={"videos": videos})


async def show_unparsed(ctx: Context, interview: Interview, now: datetime) -> Unparsed:
    steps = await ctx.store.jobs.steps_of(interview.id)
    texts = await result_texts(ctx, [interview], {job.id for job in steps if job.has_result})
    # A retake or a retry since the interview was read would have changed its steps.
    latest = await find_interview(ctx, interview.tenant_id, interview.id)
    reopened = latest.version != interview.version and interview.status != "processing"
    if reopened or latest.held_media() != interview.held_media():
        return await show_unparsed(ctx, latest, now)
    results = {
        video.id: {
            name: texts[step_id]
            for name in interview.pipeline_of(video)
            if (step_id := interview.step_id(video, name)) in texts
        }
        for video in interview.videos
    }
    return Unparsed(await interview_resource(ctx, interview, steps, now), results)


async def show_accepted(ctx: Context, accepted: Accepted, now: datetime) -> InterviewResource:
    if accepted.steps is None:
        return await show_interview(ctx, accepted.interview, now)
    return await interview_resource(ctx, accepted.interview, accepted.steps, now)


async def show_without_results(
    ctx: Context, interviews: Sequence[Interview], now: datetime
) -> list[InterviewResource]:
    return [resource async for resource in each_without_results(ctx, interviews, now)]


async def each_without_results(
    ctx: Context, interviews: Sequence[Interview], now: datetime
) -> AsyncIterator[InterviewResource]:
    for start in range(0, len(interviews), LISTED_AT_ONCE):
        batch = interviews[start : start + LISTED_AT_ONCE]
        steps: defaultdict[str | None, list[Job]] = defaultdict(list)
        for job in await ctx.store.jobs.steps_to_list([interview.id for interview in batch]):
            steps[job.interview_id].append(job)
        async for interview in in_turns(batch):
            yield await interview_resource(ctx, interview, steps[interview.id], now)


async def result(ctx: Context, interview: Interview, video_id: str, analysis: str) -> JsonObject:
    """Read one current result of a video."""
    video = interview.video(video_id)
    if video is None:
        raise NotFoundError("video")
    for found in (
        await results_of(ctx, [interview], [interview.step_id(video, analysis)])
    ).values():
        return found
    raise NotFoundError(f"{analysis} result for this video yet")


def job_resource(ctx: Context, job: Job, result: str | None = None) -> JobResource:
    return JobResource(
        **{name: value for name, value in _step(ctx, job) if name != "job_id"},
        id=job.id,
        tenant_id=job.tenant_id,
        queue=job.queue,
        priority=job.priority,
        interview_id=job.interview_id,
        video_id=job.step.video_id if job.step else None,
        created_at=job.created_at,
        run_at=job.run_at,
        log=list(job.log),
        result=from_json(result) if result else None,
    )


async def show_job(ctx: Context, job: Job) -> JobResource:
    results = await ctx.store.jobs.results([job.id] if job.state is State.COMPLETED else [])
    return job_resource(ctx, job, results.get(job.id))


async def interview_resource(
    ctx: Context, interview: Interview, stored: Sequence[Job], now: datetime
) -> InterviewResource:
    """The resource without its results, from the steps that are `stored`."""
    steps = {job.id: job for job in stored}
    takes = [take for video in interview.videos for take in video.takes]
    if not all(interview.step_id(t, n) in steps for t in takes for n in stages(interview, t)):
        steps |= {job.id: job for job in plan(interview, stored, now).create}
    videos = [_video(ctx, interview, video, steps) for video in interview.videos]
    progress, estimate = 1.0, None
    if interview.status == "processing":
        progress = _progress(videos)
        estimate = (await ctx.observations.forecast()).finish(interview, steps, now)
    return InterviewResource(
        id=interview.id,
        candidate_id=interview.candidate_id,
        external_id=interview.external_id,
        language=interview.language,
        vocabulary=list(interview.vocabulary),
        analyses=list(interview.analyses),
        expressions=interview.expressions,
        priority=interview.priority,
        metadata=exact_json.decode(interview.metadata),
        callback_url=interview.callback_url and without_secrets(interview.callback_url),
        consent=interview.consent,
        start_at=interview.start_at,
        open=interview.open,
        close_at=interview.close_at,
        status=interview.status,
        progress=progress,
        version=interview.version,
        created_at=interview.created_at,
        estimated_finish_at=estimate,
        finished_at=interview.finished_at,
        error=interview.error(),
        summary=interview.summary(),
        videos=videos,
    )


def _video(
    ctx: Context, interview: Interview, video: Video, steps: Mapping[str, Job]
) -> VideoResource:
    running = video.pending_retake or video
    jobs = {name: steps[interview.step_id(running, name)] for name in stages(interview, running)}
    return VideoResource(
        id=video.id,
        revision=video.public_revision,
        status=video.status,
        question=video.question,
        language=video.language,
        video_url=video.url and without_secrets(video.url),
        media_id=None if video.url else video.media_id,
        error=video.error,
        retake_pending=running is not video,
        retake_error=video.retake_error,
        reanalysis_error=video.reanalysis_error,
        steps={name: _step(ctx, job) for name, job in jobs.items()},
    )


def _step(ctx: Context, job: Job) -> StepResource:
    return StepResource(
        job_id=job.id,
        status=job.status,
        attempts=job.attempts,
        progress=job.progress,
        waiting_reason=waiting_reason(job, ctx.observations.queue_state(job.queue)),
        error=job.error,
        started_at=job.started_at,
        finished_at=job.finished_at,
    )


def _progress(videos: Sequence[VideoResource]) -> float:
    steps = [step for video in videos for name, step in video.steps.items() if name != FETCH]
    done = sum(1 if step.finished_at else step.progress for step in steps)
    return round(done / max(len(steps), 1), 3)
