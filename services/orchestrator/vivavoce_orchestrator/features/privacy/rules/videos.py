"""Erasing one answer: its tombstone, and which jobs and events go with it."""

from collections.abc import Collection, Iterable
from datetime import datetime

from vivavoce_orchestrator.core.interviews.rules.erased_videos import (
    ErasedAnswer,
    VideoTombstone,
    video_digest,
)
from vivavoce_orchestrator.core.interviews.rules.events import Event
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.interviews.rules.plan import overall
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH
from vivavoce_orchestrator.features.privacy.rules.erasures import Erasure, VideoTarget
from vivavoce_orchestrator.infra import exact_json
from vivavoce_orchestrator.infra.records import derived_id


def draft(
    interview: Interview, video: Video, recordings: int, jobs: Iterable[Job], now: datetime
) -> Erasure:
    """The erasure of a video. Racing requests derive the same id; a later answer gets another."""
    digest, earlier = video_digest(interview.id, video.id), interview.tombstone_of(video.id)
    own = jobs_on(jobs, media_of(video))
    results = sum(job.has_result and job.queue != FETCH for job in own if job.step)
    return Erasure(
        id=derived_id("era", digest, earlier.erasure_id if earlier else ""),
        tenant_id=interview.tenant_id,
        cause="video",
        created_at=now,
        interview_ids=(),
        video=VideoTarget(interview_id=interview.id, digest=digest),
        counts={"videos": 1, "media": recordings, "results": results, "jobs": len(own)},
        due_at=now,
    )


def bury(interview: Interview, erasure_id: str, digest: str) -> Interview:
    """Put a tombstone in the video's place, once. `advance` deletes its steps and recordings."""
    video = next((v for v in interview.videos if video_digest(interview.id, v.id) == digest), None)
    if video is None or tombstone_in(interview, erasure_id):
        return interview
    tombstone = VideoTombstone(
        digest=digest,
        erasure_id=erasure_id,
        revision=video.takes[-1].revision,
        version=interview.version,
        media_ids=media_of(video),
    )
    others = tuple(each for each in interview.videos if each is not video)
    concluded = others and interview.status not in ("processing", "cancelled")
    return interview.discarding(video.takes).but(
        status=overall([each.status for each in others]) if concluded else interview.status,
        videos=others,
        erased_videos=(*interview.erased_videos, tombstone),
        outbox=tuple(event for event in interview.outbox if event.data.get("videoId") != video.id),
    )


def tombstone_in(interview: Interview, erasure_id: str) -> VideoTombstone | None:
    return next((each for each in interview.erased_videos if each.erasure_id == erasure_id), None)


def note_buried(erasure: Erasure, now: datetime) -> Erasure:
    if erasure.video is None or erasure.video.erased_at:
        return erasure
    return erasure.but(video=erasure.video.but(erased_at=now))


def media_of(video: Video) -> tuple[str, ...]:
    return tuple(take.media_id for take in video.takes)


def jobs_on(jobs: Iterable[Job], media_ids: Collection[str]) -> list[Job]:
    """Those that work on one of these recordings: steps, and any other job that reads one."""
    return [job for job in jobs if exact_json.decode(job.payload).get("mediaId") in media_ids]


def events_of(answer: ErasedAnswer, events: Iterable[Event], job_ids: Collection[str]) -> list[str]:
    """The ids of the video's events, and of those whose job is gone, whose error may quote it."""

    def goes(event: Event) -> bool:
        if "videoId" in event.data:
            before = event.data["version"] <= answer.tombstone.version
            return bool(before) and answer.has_id(event.data["videoId"])
        return "jobId" in event.data and event.data["jobId"] not in job_ids

    return [event.id for event in events if goes(event)]
