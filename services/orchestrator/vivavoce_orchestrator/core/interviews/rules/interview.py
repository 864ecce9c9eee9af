"""An interview and its videos. What a caller can do to them is in `commands`."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache

from pydantic import Field

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.fields import DETECT
from vivavoce_common.contracts.interviews import Consent, InterviewStatus, Priority, Summary
from vivavoce_common.contracts.jobs import EventType
from vivavoce_orchestrator.core.interviews.rules.erased_videos import VideoTombstone, video_digest
from vivavoce_orchestrator.core.interviews.rules.events import Event
from vivavoce_orchestrator.core.interviews.rules.summary import Measures, summarize
from vivavoce_orchestrator.core.interviews.rules.transcript import Edit
from vivavoce_orchestrator.core.jobs.rules.queues import Analysis
from vivavoce_orchestrator.infra.records import Record, Value, derived_id

_step_id = lru_cache(maxsize=8192)(derived_id)  # Each plan and each reply asks for every one.

_NO_VIDEOS = Error(code="no_videos", message="It ended with no video in it.")
_VIDEO_EVENTS: dict[InterviewStatus, EventType] = {
    "completed": "video.completed",
    "partial": "video.completed",
    "failed": "video.failed",
}
_INTERVIEW_EVENTS: dict[InterviewStatus, EventType] = {
    "completed": "interview.completed",
    "partial": "interview.completed",
    "failed": "interview.failed",
    "cancelled": "interview.cancelled",
}


class Video(Value):
    """One take of an answer. Those in `Interview.videos` are the ones that callers see."""

    id: str
    revision: int = 1
    """Rises with every take, so that no two share a step's id. Callers see `public_revision`."""
    failed_takes: int = 0
    """How many earlier takes were rejected, and so raised no revision that a caller saw."""
    status: InterviewStatus = "processing"
    question: str | None = None
    language: str | None = None
    vocabulary: tuple[str, ...] | None = None
    expressions: bool | None = None
    """Like `language`, these two take the place of the interview's where they are set."""
    added: dict[str, Analysis] = Field(default_factory=dict)
    """Analyses that this video has beyond the interview's."""
    url: str | None = None
    """None for an upload."""
    media_id: str
    upload_error: Error | None = None
    media_deleted: bool = False
    submitted_at: datetime
    runs: dict[str, int] = Field(default_factory=dict)
    """For each step that was retried, the run that it should be on."""
    rounds: dict[str, int] = Field(default_factory=dict)
    """For each step that was to be done again, the number of the latest such request."""
    error: Error | None = None
    reanalysis_error: Error | None = None
    measures: Measures = Measures()
    edits: tuple[Edit, ...] = ()
    """The corrections of its transcript, oldest first."""
    retakes: tuple["Video", ...] = ()
    """Later takes that have not proved to be recordings, oldest first."""

    @property
    def public_revision(self) -> int:
        return self.revision - self.failed_takes

    @property
    def takes(self) -> tuple["Video", ...]:
        return (self, *self.retakes)

    @property
    def pending_retake(self) -> "Video | None":
        """The newest retake that is still being analysed."""
        return next((take for take in reversed(self.retakes) if take.status == "processing"), None)

    @property
    def retake_error(self) -> Error | None:
        return self.retakes[-1].error if self.retakes else None

    def take(self, revision: int) -> "Video | None":
        return next((take for take in self.takes if take.revision == revision), None)

    def with_take(self, take: "Video") -> "Video":
        """Replace the take of that revision."""
        if take.revision == self.revision:
            return take
        return self.but(
            retakes=tuple(take if r.revision == take.revision else r for r in self.retakes)
        )

    def reopened(self) -> "Video":
        return self.but(status="processing", error=None, reanalysis_error=None)

    def map_takes(self, change: Callable[["Video"], "Video"]) -> "Video":
        return change(self).but(retakes=tuple(map(change, self.retakes)))


class Interview(Record):
    candidate_id: str
    external_id: str | None = None
    language: str | None = None
    default_language: str | None = None
    """The tenant's, when the interview was submitted."""
    vocabulary: tuple[str, ...] = ()
    tenant_vocabulary: tuple[str, ...] = ()
    """The tenant's, when the interview was submitted or last analysed again."""
    analyses: tuple[str, ...]
    pipeline: dict[str, Analysis]
    """Fixed at submission, so that a change of settings strands no interview."""
    expressions: bool = False
    priority: Priority = "normal"
    metadata: str = "{}"
    callback_url: str | None = None
    consent: Consent | None = None
    start_at: datetime | None = None
    open: bool = False
    close_at: datetime | None = None
    trace: str | None = None

    status: InterviewStatus = "processing"
    created_at: datetime
    finished_at: datetime | None = None
    amended: bool = False
    """It last returned to processing only to follow a corrected transcript."""
    videos: tuple[Video, ...] = ()
    erased_videos: tuple[VideoTombstone, ...] = ()
    media_ids: tuple[str, ...] = ()
    """All that it ever used. A unique index on them gives an upload to one video."""
    fingerprint: str | None = None
    answers: dict[str, str] = Field(default_factory=dict)
    """The fingerprints of later requests, by the digest of their idempotency key."""

    marked: bool = True
    """It changed, and what must follow has not yet been done."""
    outbox: tuple[Event, ...] = ()
    discarded: tuple[str, ...] = ()
    """Media to delete."""
    unindexed: bool = True
    """It changed since the search index last took it."""
    erasure_id: str | None = None
    """The tombstone: once set, the interview does not exist for any reader."""

    def video(self, video_id: str) -> Video | None:
        return next((video for video in self.videos if video.id == video_id), None)

    def tombstone_of(self, video_id: str) -> VideoTombstone | None:
        """Of the last erased answer that had this id."""
        erased = reversed(self.erased_videos)
        return next((e for e in erased if e.digest == video_digest(self.id, video_id)), None)

    def step_id(self, video: Video, name: str) -> str:
        return _step_id("job", self.id, video.id, video.revision, name)

    def pipeline_of(self, video: Video) -> dict[str, Analysis]:
        """The video's analyses, each after those that it needs."""
        return self.pipeline | video.added

    def held_media(self) -> list[str]:
        """The ids of the recordings that its videos still have, or are to get."""
        takes = (take for video in self.videos for take in video.takes)
        return [take.media_id for take in takes if not take.media_deleted]

    def discarding(self, takes: Iterable[Video]) -> "Interview":
        """List the recordings of these takes for `advance` to delete."""
        return self.but(discarded=(*self.discarded, *(take.media_id for take in takes)))

    def with_video(self, video: Video) -> "Interview":
        """Replace the video of that id, or add this one."""
        if self.video(video.id) is None:
            return self.but(videos=(*self.videos, video))
        return self.but(videos=tuple(video if v.id == video.id else v for v in self.videos))

    def options(self, video: Video) -> JsonObject:
        """What the video's analyzers are told of the request. No language means detect it."""
        language = video.language or self.language or self.default_language
        own = self.vocabulary if video.vocabulary is None else video.vocabulary
        vocabulary = list(dict.fromkeys((*own, *self.tenant_vocabulary)))
        return {
            "language": None if language == DETECT else language,
            "expressions": self.expressions if video.expressions is None else video.expressions,
            **({"vocabulary": vocabulary} if vocabulary else {}),
        }

    def error(self) -> Error | None:
        """Why it failed: it had no videos, or else what its first one failed of."""
        if self.status != "failed":
            return None
        return self.videos[0].error if self.videos else _NO_VIDEOS

    def summary(self) -> Summary | None:
        if self.status == "processing":
            return None
        completed = sum(video.status == "completed" for video in self.videos)
        return summarize([video.measures for video in self.videos], completed)


def end_video(interview: Interview, video: Video, now: datetime) -> Interview:
    """Record a video's last state together with its event."""
    details: JsonObject = {
        "status": video.status,
        "videoId": video.id,
        "revision": video.public_revision,
    }
    errors = {"retakeError": video.retake_error, "reanalysisError": video.reanalysis_error}
    details |= {name: error.model_dump() for name, error in errors.items() if error}
    return _raise(interview.with_video(video), _VIDEO_EVENTS[video.status], details, now)


def end(interview: Interview, status: InterviewStatus, now: datetime) -> Interview:
    """Record the interview's last state together with its event."""
    ended = interview.but(status=status, open=False, finished_at=now)
    return _raise(ended, _INTERVIEW_EVENTS[status], {"status": status}, now)


def _raise(interview: Interview, kind: EventType, details: JsonObject, now: datetime) -> Interview:
    version = interview.version + 1  # The version that the write of this event will give it.
    event = Event(
        id=derived_id("evt", interview.id, version, kind, str(details.get("videoId"))),
        tenant_id=interview.tenant_id,
        type=kind,
        timestamp=now,
        data={
            "interviewId": interview.id,
            "candidateId": interview.candidate_id,
            "externalId": interview.external_id,
            "version": version,
            **details,
        },
        interview_id=interview.id,
        has_callback=interview.callback_url is not None,
        amended=interview.amended,
        trace=interview.trace,
    )
    return interview.but(outbox=(*interview.outbox, event))
