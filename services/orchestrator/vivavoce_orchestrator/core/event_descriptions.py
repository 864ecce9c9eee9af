"""The events that the core raises, each with an example for the OpenAPI document."""

from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.events import InterviewData, JobData, VideoData
from vivavoce_common.contracts.jobs import EventType
from vivavoce_orchestrator.core.feature import EventDescription

_INTERVIEW = InterviewData(
    interview_id="int_6f1c0a9e52d4b7380c9e41aa",
    candidate_id="c-17",
    external_id="application-204",
    status="completed",
    version=3,
)
_VIDEO = VideoData(**dict(_INTERVIEW), video_id="q1", revision=1)
_JOB = JobData(job_id="job_2d8e4b60f7a1c935e08b6d47", queue="report")
_TIMEOUT = Error(code="timeout", message="It ran past its queue's timeout.", retryable=True)
_FAILED = {"status": "failed"}

EVENTS: dict[EventType, EventDescription] = {
    "interview.completed": EventDescription("It ended as completed or partial.", _INTERVIEW),
    "interview.failed": EventDescription(
        "No analysis completed.", _INTERVIEW.model_copy(update=_FAILED)
    ),
    "interview.cancelled": EventDescription(
        "It was cancelled.", _INTERVIEW.model_copy(update={"status": "cancelled"})
    ),
    "video.completed": EventDescription("One answer ended as completed or partial.", _VIDEO),
    "video.failed": EventDescription(
        "No analysis of it completed.", _VIDEO.model_copy(update=_FAILED)
    ),
    "job.completed": EventDescription("A job that you submitted, such as a report, is done.", _JOB),
    "job.failed": EventDescription(
        "A job became a dead letter.", _JOB.model_copy(update={"error": _TIMEOUT})
    ),
}
