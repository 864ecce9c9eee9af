"""Retention cutoffs, and the cleanup jobs that apply them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.interviews.rules.media import UPLOAD_LIFETIME
from vivavoce_orchestrator.core.jobs.rules.job import Job, Line, new_job
from vivavoce_orchestrator.core.tenants.rules.tenants import Policy

CLEANUP = "cleanup"
UPLOAD_GRACE = timedelta(hours=1)
"""A submission that claimed an upload in its last moment has long been written by then."""


@dataclass(frozen=True)
class Cutoffs:
    """What ended by each of these times is due for deletion."""

    media: datetime
    results: datetime
    uploads: datetime
    history: datetime
    """For events, and for finished jobs that are not steps."""


def cutoffs(policy: Policy, history_days: float, now: datetime) -> Cutoffs | None:
    """Work out the retention cutoffs of a policy. Return None under legal hold."""
    if policy.legal_hold:
        return None
    return Cutoffs(
        media=now - timedelta(days=policy.media_retention_days),
        results=now - timedelta(days=policy.result_retention_days),
        uploads=now - UPLOAD_LIFETIME - UPLOAD_GRACE,
        history=now - timedelta(days=history_days),
    )


def cleanup_job(job_id: str, tenant_id: str, now: datetime) -> Job:
    """A job that deletes whatever of this tenant's is due at `now`."""
    return new_job(job_id, Line(CLEANUP, tenant_id), {}, now)


def has_ended_by(interview: Interview, time: datetime) -> bool:
    return interview.finished_at is not None and interview.finished_at <= time


def discard_media(interview: Interview) -> Interview:
    """List an interview's recordings for `advance` to delete. The results stay."""
    return interview.but(
        videos=tuple(
            v.map_takes(lambda take: take.but(media_deleted=True)) for v in interview.videos
        ),
        discarded=(*interview.discarded, *interview.held_media()),
    )
