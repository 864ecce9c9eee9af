"""The `data` of each type of event."""

from pydantic import Field

from vivavoce_common.contracts.base import Model, added_later
from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.interviews import InterviewStatus
from vivavoce_common.contracts.tolerance import Open


class InterviewData(Model):
    interview_id: str
    candidate_id: str
    external_id: str | None
    status: Open[InterviewStatus]
    version: int = Field(description="Of two events about one interview, the higher is the newer.")


class VideoData(InterviewData):
    """`status` is the video's."""

    video_id: str
    revision: int
    retake_error: Error | None = added_later("Why a retake did not replace this revision.")
    reanalysis_error: Error | None = added_later("Why an analysis kept its earlier result.")


class ErasureData(Model):
    erasure_id: str


class JobData(Model):
    job_id: str
    queue: str
    error: Error | None = None


class AlertData(Model):
    alert_id: str = Field(description="The same when it starts and when it ends.")
    kind: str
    queue: str | None
    message: str
    recommendation: str


class EndpointData(Model):
    endpoint_id: str
