"""Work out which steps an interview should have, and whether it has ended.

Planning is idempotent, and completion is derived here and never counted, so any replica may plan
any interview at any time.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.interviews import InterviewStatus
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_orchestrator.core.interviews.rules import retakes
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video, end, end_video
from vivavoce_orchestrator.core.interviews.rules.summary import merge, with_words
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, HEAD_START, Job, Line, State, Step
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH, Analysis
from vivavoce_orchestrator.infra import exact_json

NEEDS_FAILED = "needs_failed"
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


def plan(
    interview: Interview,
    steps: Collection[Job],
    now: datetime,
    corrected: Mapping[str, SpeechResult] | None = None,
) -> PlannedChanges:
    """Work out the writes that bring an interview and its steps up to date.

    `steps` must have been read before `interview`, so that none is newer than it. `corrected` holds
    the transcripts that have corrections, by step, since a step's measures are the machine's.
    """
    before, existing = interview, {job.id: job for job in steps}
    wanted: dict[str, Job] = {}
    for video in interview.videos:
        jobs = {
            take.revision: _plan_take(interview, video, take, existing, now) for take in video.takes
        }
        wanted |= {job.id: job for each in jobs.values() for job in each.values()}
        if video.status == "processing":
            interview = _advance_video(interview, video, jobs, corrected or {}, now)

    statuses = [video.status for video in interview.videos]
    if interview.status == "processing" and not interview.open and "processing" not in statuses:
        interview = end(interview, overall(statuses), now)
    return PlannedChanges(
        interview,
        ends=interview is not before,
        replaces=interview.discarded != before.discarded,
        create=[job for job in wanted.values() if job.id not in existing],
        change=[job for job in wanted.values() if existing.get(job.id, job) is not job],
        delete=[job for job in steps if job.id not in wanted],
        settle=[job for job in steps if job.marked and job.id in wanted],
    )


def stages(interview: Interview, video: Video) -> dict[str, Analysis]:
    """Each video's steps, each after those that it needs."""
    return {FETCH: Analysis(queue=FETCH), **interview.pipeline_of(video)}


def hindrances(
    interview: Interview, take: Video, steps: Mapping[str, Job], chosen: Collection[str]
) -> dict[str, Error]:
    """Say why each of a take's steps would end again at once if the `chosen` ones were retried.

    Steps are given, chosen and returned by name.
    """
    hindered: dict[str, Error] = {}
    running: set[str] = set()
    for name, analysis in stages(interview, take).items():
        if (job := steps.get(name)) is None or job.state not in GIVEN_UP:
            continue
        missing = [
            need
            for need in (() if name == FETCH else (FETCH, *analysis.needs))
            if need in steps and need not in running and _fails(steps[need], job)
            # A step that has a result starts a new round, for which a kept result will do.
            if not (steps[need].has_result and job.has_result)
        ]
        if take.upload_error:
            hindered[name] = take.upload_error
        elif missing:
            message = f"It needs the {missing[0]} step. Retry that one, and this one follows."
            hindered[name] = Error(code=NEEDS_FAILED, message=message)
        elif name in chosen or _lacked_need(job):
            running.add(name)
    return hindered


def _advance_video(
    interview: Interview,
    video: Video,
    jobs: Mapping[int, Mapping[str, Job]],
    corrected: Mapping[str, SpeechResult],
    now: datetime,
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
    video = _conclude(video, jobs[video.revision])
    if speech := corrected.get(interview.step_id(video, "speech")):
        video = video.but(measures=with_words(video.measures, speech))
    return end_video(interview, video, now)


def _plan_take(
    interview: Interview, video: Video, take: Video, existing: Mapping[str, Job], now: datetime
) -> dict[str, Job]:
    stopped = take.status == "cancelled" or (take is not video and take.status == "failed")
    jobs: dict[str, Job] = {}
    for name, analysis in stages(interview, take).items():
        needs = {} if name == FETCH else {need: jobs[need] for need in (FETCH, *analysis.needs)}
        job = existing.get(interview.step_id(take, name))
        if job is None:
            job = _new_step(interview, take, name, analysis, now)
        elif _round(job) < take.rounds.get(name, 0):
            job = _start_over(job, _new_step(interview, take, name, analysis, now), now)
        elif job.run < take.runs.get(name, 1) or _needs_recovered(job, needs):
            job = lifecycle.revive(job, now).but(state=State.BLOCKED)

        if stopped:
            job = lifecycle.cancel(job, now)
        elif job.state is State.BLOCKED and name == FETCH:
            job = _start_fetch(job, take, now)
        elif job.state is State.BLOCKED:
            job = _unblock(job, needs, interview.start_at or now, now)
        jobs[name] = job
    return jobs


def _start_over(job: Job, new: Job, now: datetime) -> Job:
    """Start a run with today's options. The job stays, and so its result stays readable."""
    return lifecycle.restart(job, now).but(
        state=State.BLOCKED, payload=new.payload, step=new.step, rank=new.rank
    )


def _new_step(
    interview: Interview, video: Video, name: str, analysis: Analysis, now: datetime
) -> Job:
    payload = {
        "mediaId": video.media_id,
        "metadata": {} if name == FETCH else exact_json.Raw(interview.metadata),
        "options": {} if name == FETCH else interview.options(video),
        "question": None if name == FETCH else video.question,
        "needs": {need: interview.step_id(video, need) for need in analysis.needs},
    }
    # Steps rank by their interview's age, so whole candidates finish early, answer by answer.
    # A step that is done again ranks as new, so that it passes no candidate who is waiting.
    asked_at = now if name in video.rounds else interview.created_at
    age = max(asked_at, interview.start_at or asked_at)
    place = timedelta(milliseconds=[each.id for each in interview.videos].index(video.id))
    return Job(
        id=interview.step_id(video, name),
        tenant_id=interview.tenant_id,
        queue=analysis.queue,
        line=str(Line(analysis.queue, interview.tenant_id)),
        payload=exact_json.encode(payload),
        interview_id=interview.id,
        step=Step(
            name=name, video_id=video.id, revision=video.revision, round=video.rounds.get(name, 0)
        ),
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
    if given_up := [name for name, need in needs.items() if _fails(need, job)]:
        message = f"It needs the {given_up[0]} step, which did not complete."
        return lifecycle.cancel(job, now, Error(code=NEEDS_FAILED, message=message))
    if all(need.finished for need in needs.values()):
        return lifecycle.queue_up(job, start_at, now)
    return job


def _needs_recovered(job: Job, needs: Mapping[str, Job]) -> bool:
    """Whether the job was cancelled for a step that has since been retried."""
    return _lacked_need(job) and not any(_fails(need, job) for need in needs.values())


def _lacked_need(job: Job) -> bool:
    return job.state is State.CANCELLED and job.error is not None and job.error.code == NEEDS_FAILED


def _fails(need: Job, job: Job) -> bool:
    """Whether a step that the job needs has left it nothing to work on.

    A result that was kept through a failure will do, unless the job was to follow the failed run.
    """
    return need.state in GIVEN_UP and not (need.has_result and _round(need) < _round(job))


def _round(job: Job) -> int:
    return job.step.round if job.step else 0


def _conclude(video: Video, jobs: Mapping[str, Job]) -> Video:
    analyses = [job for name, job in jobs.items() if name != FETCH]
    return video.but(
        status=overall(["completed" if job.has_result else "failed" for job in analyses]),
        error=_first_error(job for job in jobs.values() if not job.has_result),
        reanalysis_error=_first_error(job for job in analyses if job.has_result),
        measures=merge(job.measures for job in jobs.values()),
    )


def _first_error(jobs: Iterable[Job]) -> Error | None:
    return next((job.error or _CANCELLED for job in jobs if job.state in GIVEN_UP), None)


def overall(parts: Sequence[str]) -> InterviewStatus:
    """The status of a whole, from those of its parts, which have all ended."""
    if not any(part in ("completed", "partial") for part in parts):
        return "failed"
    return "completed" if all(part == "completed" for part in parts) else "partial"
