"""What is wrong with an answer, and whether a retake or a retry would help."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.review import Note, result_notes
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, Job
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH

LEAST_OBSERVED_SHARE = 0.5
"""With less of its sound or its picture, an answer is mostly gaps."""

_OF_THE_FILE = {"not_media": "The file could not be read", "too_large": "The file is too large"}
"""Faults that the same file would have again."""
_NOT_RECEIVED = dict.fromkeys(("url_expired", "download_failed"), "The recording did not arrive")
_MENDED_BY_A_RETAKE = _OF_THE_FILE | _NOT_RECEIVED


@dataclass(frozen=True)
class Condition:
    fault: Note | None
    """The one cause of its failed steps, in English."""
    notes: list[Note]
    retake_advised: bool
    retake: Literal["pending", "refused"] | None
    """Of the newest retake, unless it became the answer."""
    retakes_accepted: int


def condition_of(interview: Interview, video: Video, language: str) -> Condition:
    caveats = _caveats(interview, video)
    notes = result_notes(caveats, language) if caveats else []
    useless = (
        any(note.code in ("unmeasured", "truncated") for note in notes)
        or (video.error is not None and video.error.code in _MENDED_BY_A_RETAKE)
        or _is_mostly_gaps(video)
    )
    pending = video.pending_retake is not None
    return Condition(
        fault=_fault(video),
        notes=notes,
        retake_advised=useless and not pending and interview.status != "cancelled",
        retake="pending" if pending else "refused" if video.retake_error else None,
        retakes_accepted=video.public_revision - 1,
    )


def worth_retrying(interview: Interview, steps: Iterable[Job]) -> list[str]:
    """The ids of the failed steps that could end otherwise. Those that need them follow."""

    def could_differ(job: Job) -> bool:
        video = job.step and interview.video(job.step.video_id)
        take = job.step and video and video.take(job.step.revision)
        if job.state not in GIVEN_UP or not take or take.media_deleted:
            return False
        if job.queue == FETCH:
            return take.url is not None
        return not job.error or job.error.code not in (*_OF_THE_FILE, "needs_failed")

    return [] if interview.status == "cancelled" else [job.id for job in steps if could_differ(job)]


def _caveats(interview: Interview, video: Video) -> dict[str, JsonObject]:
    """The first release kept no caveats, but counted no words only where it could measure none."""
    measures = video.measures
    if video.status == "completed" and measures.words is None:
        unheard = {"speech": {"measurable": False}} if "speech" in interview.pipeline else {}
        return unheard | measures.caveats
    return measures.caveats


def _is_mostly_gaps(video: Video) -> bool:
    measures = video.measures
    least = LEAST_OBSERVED_SHARE * (measures.duration_seconds or 0)
    observed = (measures.heard_seconds, measures.pictured_seconds)
    return any(seconds is not None and seconds < least for seconds in observed)


def _fault(video: Video) -> Note | None:
    if not (error := video.error):
        return None
    title = _MENDED_BY_A_RETAKE.get(error.code, "The analysis failed")
    if video.status == "partial":
        title = "Only a part could be analysed"
    return Note(error.code, title, error.message)
