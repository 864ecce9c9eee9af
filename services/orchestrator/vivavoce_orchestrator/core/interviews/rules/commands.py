"""What a caller can do to an interview. Each returns the very same one where nothing changes."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta

from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.interviews import Consent
from vivavoce_common.contracts.submissions import MAX_VIDEOS, AnswerRequest, InterviewRequest
from vivavoce_orchestrator.core.interviews.rules import retakes
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video, end
from vivavoce_orchestrator.core.interviews.rules.media import UPLOAD_LIFETIME, Media
from vivavoce_orchestrator.core.interviews.rules.plan import hindrances
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, Job
from vivavoce_orchestrator.core.jobs.rules.queues import Catalog
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant, check_policy
from vivavoce_orchestrator.infra import exact_json
from vivavoce_orchestrator.infra.records import derived_id
from vivavoce_orchestrator.infra.refusals import ConflictError, InvalidError

DEFAULT_OPEN_PERIOD = timedelta(days=7)


def create(
    interview_id: str,
    tenant: Tenant,
    request: InterviewRequest,
    uploads: Collection[Media],
    catalog: Catalog,
    now: datetime,
) -> Interview:
    check_policy(tenant.policy, expressions=request.expressions, has_consent=bool(request.consent))
    if request.close_at and request.close_at <= now:
        raise InvalidError("invalid_request", "closeAt: it has passed. Give a time to come.")
    interview = Interview(
        id=interview_id,
        tenant_id=tenant.id,
        candidate_id=request.candidate_id,
        external_id=request.external_id,
        language=request.language,
        default_language=tenant.language,
        vocabulary=tuple(request.vocabulary or ()),
        tenant_vocabulary=tenant.vocabulary,
        analyses=tuple(dict.fromkeys(request.analyses)),
        pipeline=catalog.pipeline(request.analyses),
        expressions=request.expressions,
        priority=request.priority,
        metadata=exact_json.encode(request.metadata),
        callback_url=request.callback_url,
        consent=Consent(**dict(request.consent)) if request.consent else None,
        start_at=request.start_at,
        open=True,
        close_at=(request.close_at or now + DEFAULT_OPEN_PERIOD) if request.open else None,
        created_at=now,
    )
    for video_id, answer in request.videos_by_id().items():
        interview = put_video(interview, video_id, answer, uploads, now)
    return interview.but(open=request.open)


def put_video(
    interview: Interview,
    video_id: str,
    answer: AnswerRequest,
    uploads: Collection[Media],
    now: datetime,
) -> Interview:
    """Add an answer, or a retake that `plan` may later put in its place."""
    check_not_cancelled(interview)
    old = interview.video(video_id)
    if old is None:
        _check_room(interview, now)
    last = old.takes[-1] if old else interview.tombstone_of(video_id)
    revision = last.revision + 1 if last else 1
    latest = old and (old.pending_retake or old)
    upload = _claim(interview, answer.media_id, uploads, now) if answer.media_id else None
    video = Video(
        id=video_id,
        revision=revision,
        question=answer.question or (latest.question if latest else None),
        language=answer.language or (latest.language if latest else None),
        vocabulary=latest.vocabulary if latest else None,
        expressions=latest.expressions if latest else None,
        added=latest.added if latest else {},
        url=answer.video_url,
        media_id=upload.id if upload else derived_id("med", interview.id, video_id, revision),
        upload_error=upload.error if upload else None,
        submitted_at=now,
    )
    added = retakes.add(interview, old, video) if old else interview.with_video(video)
    return _resume(added).but(media_ids=(*interview.media_ids, video.media_id))


def close(interview: Interview) -> Interview:
    return interview.but(open=False) if interview.open else interview


def cancel(interview: Interview, now: datetime) -> Interview:
    """Cancel an unfinished interview. Videos that have ended keep their results."""
    if interview.status != "processing":
        return interview
    videos = tuple(video.map_takes(_cancel_take) for video in interview.videos)
    return end(interview.but(videos=videos), "cancelled", now)


def retry(interview: Interview, steps: Iterable[Job]) -> Interview:
    """Ask for a new run of each of these steps that did not complete. `plan` starts it.

    A step that could not run is left as it is, since the interview would only end once more.
    """
    check_not_cancelled(interview)
    steps = list(steps)
    for take in [take for video in interview.videos for take in video.takes]:
        own = _steps_of(take, steps)
        hindered = hindrances(interview, take, own, chosen=own)
        due = [job for name, job in own.items() if job.state in GIVEN_UP and name not in hindered]
        if (again := _retry_take(interview, take, due)) is not take:
            interview = reopen(interview, again)
    return interview


def check_retry(interview: Interview, steps: Collection[Job], chosen: Sequence[Job]) -> list[Job]:
    """Those of the `chosen` steps that a retry of them all would run. Refuse where none would."""
    check_not_cancelled(interview)
    ids, due = {job.id for job in chosen}, []
    reason = Error(code="not_failed", message="It has been retried or replaced meanwhile.")
    for take in (take for video in interview.videos for take in video.takes):
        own = _steps_of(take, steps)
        names = [name for name, job in own.items() if job.id in ids and job.state in GIVEN_UP]
        hindered = hindrances(interview, take, own, names)
        due += [own[name] for name in names if name not in hindered]
        reason = next((hindered[name] for name in names if name in hindered), reason)
    if not due:
        raise ConflictError(reason.code, f"A retry would run nothing. {reason.message}")
    return due


def run_again(interview: Interview, take: Video, names: Collection[str]) -> Video:
    """Ask for a new run of these analyses, and of all that need them. `plan` starts it."""
    outdated: list[str] = []
    for name, analysis in interview.pipeline_of(take).items():
        if name in names or any(need in outdated for need in analysis.needs):
            outdated.append(name)
    if not outdated:
        return take
    number = max(take.rounds.values(), default=0) + 1
    return take.reopened().but(rounds=take.rounds | dict.fromkeys(outdated, number))


def reopen(interview: Interview, take: Video) -> Interview:
    """Store a take that has steps to run, and return its video and the interview to processing."""
    video = interview.video(take.id) or take
    return _resume(interview.with_video(video.with_take(take).reopened()))


def check_not_cancelled(interview: Interview) -> None:
    if interview.status == "cancelled":
        raise ConflictError("interview_cancelled", "The interview was cancelled. Submit a new one.")


def upload_in_use() -> ConflictError:
    return ConflictError(
        "media_in_use", "mediaId: an upload belongs to one video. Upload the file again."
    )


def _resume(interview: Interview) -> Interview:
    return interview.but(status="processing", finished_at=None, amended=False)


def _steps_of(take: Video, jobs: Iterable[Job]) -> dict[str, Job]:
    return {
        job.step.name: job
        for job in jobs
        if job.step and (job.step.video_id, job.step.revision) == (take.id, take.revision)
    }


def _retry_take(interview: Interview, take: Video, steps: Collection[Job]) -> Video:
    due = {
        step.name: job
        for job in steps
        if (step := job.step)
        and take.runs.get(step.name, 1) <= job.run
        and take.rounds.get(step.name, 0) <= step.round
    }
    runs = {name: job.run + 1 for name, job in due.items() if not job.has_result}
    # Other steps may have completed on a result that was kept, and must follow the new one.
    again = run_again(interview, take, due.keys() - runs.keys())
    return again.reopened().but(runs=take.runs | runs) if runs else again


def _cancel_take(take: Video) -> Video:
    return take.but(status="cancelled") if take.status == "processing" else take


def _claim(interview: Interview, media_id: str, uploads: Collection[Media], now: datetime) -> Media:
    if media_id in interview.media_ids:
        raise upload_in_use()
    for upload in uploads:
        fresh = upload.stored and now < upload.created_at + UPLOAD_LIFETIME
        if upload.id == media_id and upload.tenant_id == interview.tenant_id and fresh:
            return upload
    raise InvalidError(
        "unknown_media",
        f"mediaId: {media_id!r} is no upload of the last day. POST the file to /api/v1/media.",
    )


def check_takes_answer(interview: Interview, video_id: str, now: datetime) -> None:
    """Refuse where the interview would take no answer for this video."""
    check_not_cancelled(interview)
    if interview.video(video_id) is None:
        _check_room(interview, now)


def _check_room(interview: Interview, now: datetime) -> None:
    if not interview.open or (interview.close_at and interview.close_at <= now):
        raise ConflictError(
            "interview_closed",
            'A new video id needs an open interview. Submit it with "open": true,'
            " or use the id of the video that this one replaces.",
        )
    if len(interview.videos) >= MAX_VIDEOS:
        raise InvalidError("too_many_videos", f"videos: an interview holds at most {MAX_VIDEOS}.")
