"""When a retake replaces an answer.

The orchestrator decodes nothing, so only an analyzer can tell that a file is a recording. A retake
therefore has steps of its own, and waits beside the answer until they have all finished.
"""

from collections.abc import Mapping

from vivavoce_common.contracts.errors import Error
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.interviews.rules.summary import Measures
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH

MAX_PENDING = 5
"""Retakes of one answer that are analysed at once. A further one displaces the oldest."""

_DECODERS = ("face", "speech")
"""They always read the file, which another analyzer need not."""
_NO_TRACK = ("no_audio", "no_video")
_UNREADABLE = ("not_media", "too_large")
_EMPTY = Error(code="not_media", message="The file holds no picture or sound that can be used.")


def add(interview: Interview, video: Video, retake: Video) -> Interview:
    """Put a retake beside the answer, in place of those that failed."""
    pending = [take for take in video.retakes if take.status == "processing"][1 - MAX_PENDING :]
    shown = [video, *pending][-1].public_revision + 1
    retake = retake.but(failed_takes=retake.revision - shown)
    waiting = video.reopened().but(retakes=(*pending, retake))
    return interview.with_video(waiting).discarding(t for t in video.retakes if t not in pending)


def accept(interview: Interview, video: Video, retake: Video) -> Interview:
    """Make the retake the answer, and let go of every take before it."""
    later = tuple(take for take in video.retakes if take.revision > retake.revision)
    earlier = [take for take in video.takes if take.revision < retake.revision]
    return interview.with_video(retake.but(retakes=later)).discarding(earlier)


def reject(interview: Interview, video: Video, retake: Video, error: Error | None) -> Interview:
    """Record the failure. The take is kept, so that a retry can mend a fault that was ours."""
    failed = retake.but(status="failed", error=error or _EMPTY)
    return interview.with_video(video.with_take(failed))


def is_recording(steps: Mapping[str, Job]) -> bool:
    """Whether a take's finished steps, given by name, prove it to be a recording."""
    decoders = {name: job for name, job in steps.items() if name in _DECODERS}
    if not decoders:
        analyses = [job for name, job in steps.items() if name != FETCH]
        refused = any(job.error and job.error.code in _UNREADABLE for job in analyses)
        return not refused and any(job.has_result for job in analyses)
    alone = len(decoders) == 1
    return any(
        _has_read(name, job.measures or Measures(), alone)
        for name, job in decoders.items()
        if job.has_result
    )


def _has_read(name: str, measures: Measures, alone: bool) -> bool:
    """Whether a decoder's result shows that it could read the file.

    A result alone does not: a file whose every frame is garbage can get one, as a long gap. Where
    the decoder's own track is absent, the other decoder has the say, if there is one.
    """
    if measures.caveats.get(name, {}).get("reason") in _NO_TRACK:
        return alone and "truncated" not in measures.flags
    return 0 not in (measures.pictured_seconds, measures.heard_seconds)
