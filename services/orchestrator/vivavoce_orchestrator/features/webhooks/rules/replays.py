"""A replay is a new delivery of the same event to the same place.

It takes the place of the earlier ones that have not arrived, so that the event arrives once more.
`earlier` is always every delivery of that event to that place, oldest first.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, Job, Line, new_job
from vivavoce_orchestrator.features.webhooks.rules.deliveries import Delivery
from vivavoce_orchestrator.infra.records import derived_id

REPEAT_WINDOW = timedelta(seconds=5)
"""The same replay asked for again this soon is a double click, or a client's own retry."""


def replay_of(job: Job, earlier: Sequence[Job], key: str | None, now: datetime) -> Job:
    """The delivery that answers a request to replay `job`. For a repeat, it is one of `earlier`."""
    latest = earlier[-1]
    if key is None and latest.id != job.id and _is_fresh(latest, now):
        return latest
    # Requests that race with no key see the same latest delivery, and so collide on one id.
    job_id = derived_id("job", latest.id) if key is None else derived_id("job", job.id, key)
    return next((each for each in earlier if each.id == job_id), None) or new_job(
        job_id,
        Line.parse(job.line),
        Delivery.model_validate_json(job.payload),
        now,
        interview_id=job.interview_id,
        trace=job.trace,
        quiet=True,
    )


def _is_fresh(replay: Job, now: datetime) -> bool:
    sound = replay.error is None and replay.state not in GIVEN_UP
    return sound and now - replay.created_at < REPEAT_WINDOW
