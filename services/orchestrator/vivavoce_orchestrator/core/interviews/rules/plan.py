"""Work out which steps an interview should have, and whether it has ended.

Planning is idempotent, and completion is derived here and never counted, so any replica may plan
any interview at any time.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.interviews import InterviewStatus
from vivavoce_orchestrator.core.interviews.rules import retakes
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video, end, end_video
from vivavoce_orchestrator.core.interviews.rules.summary import merge
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, HEAD_START, Job, Line, State, Step
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH, Analysis
from vivavoce_orchestrator.infra import exact_json

_NEEDS_FAILED = "needs_failed"
_CANCELLED = Error(code="cancelled", message="An operator cancelled one of its steps.")


@dataclass(frozen=True)
class PlannedChanges:
    interview: Interview
    ends: bool
    """A take or the whole ends, so the interview is to be written, after its steps."""
    replaces: bool
    """A retake becomes the answer. Once that is written, a second plan deletes the old steps."""
    create: Sequence[Job]
    change: Sequence[Job]
    delete: Sequence[Job]
    settle: Sequence[Job]
    """The marked steps that this plan accounts for."""


def plan(interview: Interview, steps: Collection[Job], now: datetime) -> PlannedChanges:
    """Work out the writes that bring an interview and its steps up to date.

    `steps` must have been read before `interview`, so that none is newer than it.
    """
    before, existing = interview, {job.id: job for job in steps}
    wanted: dict[str, Job] = {}
    for video in interview.videos:
        jobs = {take.revision: _plan_take(interview, take, existing, now) for take in video.takes}
        wanted |= {job.id: job for each in jobs.values() for job in each.values()}
        if video.status == "processing":
            interview = _advance_video(interview, video, jobs, now)

    statuses = [video.status for video in interview.videos]
    if interview.status == "processing" and not interview.open and "processing" not in statuses:
        interview = end(interview, _overall(statuses), now)
    return PlannedChanges(
        interview,
        ends=interview is not before,
        replaces=interview.discarded != before.discarded,
        create=[job for job in wanted.values() if job.id not in existing],
        change=[job for job in wanted.values() if existing.get(job.id, job) is not job],
        delete=[job for job in steps if job.id not in wanted],
        settle=[job for job in steps if job.marked and job.id in wanted],
    )


def stages(interview: Interview) -> dict[str, Analysis]:
    """Each video's steps, each after those that it needs."""
    return {FETCH: Analysis(queue=FETCH), **interview.pipeline}


def _advance_video(
    interview: Interview, video: Video, jobs: Mapping[int, Mapping[str, Job]], now: datetime
) -> Interview:
    """Judge each retake whose steps have finished, and end the video once nothing is left to run.

    `jobs` holds the steps of each take, by its revision.
    """
    finished = {each for each, steps in jobs.items() if all(j.finished for j in steps.values())}
    for retake in video.retakes:
        if retake.status == "processing" and retake.revision in finished:
            steps = jobs[retake.revision]
            if retakes.is_recording(steps):
                interview = retakes.accept(interview, video, retake)
            else:
                interview = retakes.reject(interview, video, retake, _first_error(steps.values()))
            video = interview.video(video.id) or video
    if video.pending_retake or video.revision not in finished:
        return interview
    return end_video(interview, _conclude(video, jobs[video.revision]), now)


def _plan_take(
    interview: Interview, video: Video, existing: Mapping[str, Job], now: datetime
) -> dict[str, Job]:
    jobs: dict[str, Job] = {}
    for name, analysis in stages(interview).items():
        needs = {} if name == FETCH else {need: jobs[need] for need in (FETCH, *analysis.needs)}
        job = existing.get(interview.step_id(video, name))
        if job is None:
            job = _new_step(interview, video, name, analysis, now)
        elif job.run < video.runs.get(name, 1) or _needs_recovered(job, needs):
            job = lifecycle.revive(job, now).but(state=State.BLOCKED)

        if video.status == "cancelled":
            job = lifecycle.cancel(job, now)
        elif job.state is State.BLOCKED and name == FETCH:
            job = _start_fetch(job, video, now)
        elif job.state is State.BLOCKED:
            job = _unblock(job, needs, interview.start_at or now, now)
        jobs[name] = job
    return jobs


def _new_step(
    interview: Interview, video: Video, name: str, analysis: Analysis, now: datetime
) -> Job:
    payload = {
        "mediaId": video.media_id,
        "metadata": {} if name == FETCH else exact_json.decode(interview.metadata),
        "options": {} if name == FETCH else interview.options(video),
        "question": None if name == FETCH else video.question,
        "needs": {need: interview.step_id(video, need) for need in analysis.needs},
    }
    # Steps rank by their interview's age, so whole candidates finish early, answer by answer.
    age = max(interview.created_at, interview.start_at or interview.created_at)
    place = timedelta(milliseconds=[each.id for each in interview.videos].index(video.id))
    return Job(
        id=interview.step_id(video, name),
        tenant_id=interview.tenant_id,
        queue=analysis.queue,
        line=str(Line(analysis.queue, interview.tenant_id)),
        payload=exact_json.encode(payload),
        interview_id=interview.id,
        step=Step(name=name, video_id=video.id, revision=video.revision),
        trace=interview.trace,
        priority=interview.priority,
        rank=now if name == FETCH else age - HEAD_START[interview.priority] + place,
        created_at=now,
        run_at=now,
        state=State.BLOCKED,
    )


def _start_fetch(job: Job, video: Video, now: datetime) -> Job:
    if video.url:
        return lifecycle.queue_up(job, now, now)
    if video.upload_error:
        return lifecycle.give_up(job.but(attempts=1), video.upload_error, now)
    # An upload is in the store already, and this same plan does all that follows from that.
    return lifecycle.complete(job, job.ticket, now).but(marked=False)


def _unblock(job: Job, needs: Mapping[str, Job], start_at: datetime, now: datetime) -> Job:
    if given_up := [name for name, need in needs.items() if need.state in GIVEN_UP]:
        message = f"It needs the {given_up[0]} step, which did not complete."
        return lifecycle.cancel(job, now, Error(code=_NEEDS_FAILED, message=message))
    if all(need.state is State.COMPLETED for need in needs.values()):
        return lifecycle.queue_up(job, start_at, now)
    return job


def _needs_recovered(job: Job, needs: Mapping[str, Job]) -> bool:
    """Whether the job was cancelled for a step that has since been retried."""
    cancelled = job.state is State.CANCELLED and job.error and job.error.code == _NEEDS_FAILED
    return bool(cancelled) and not any(need.state in GIVEN_UP for need in needs.values())


def _conclude(video: Video, jobs: Mapping[str, Job]) -> Video:
    return video.but(
        status=_overall([job.status for name, job in jobs.items() if name != FETCH]),
        error=_first_error(jobs.values()),
        measures=merge(job.measures for job in jobs.values()),
    )


def _first_error(jobs: Iterable[Job]) -> Error | None:
    return next((job.error or _CANCELLED for job in jobs if job.state in GIVEN_UP), None)


def _overall(parts: Sequence[str]) -> InterviewStatus:
    if not any(part in ("completed", "partial") for part in parts):
        return "failed"
    return "completed" if all(part == "completed" for part in parts) else "partial"
