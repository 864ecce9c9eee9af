"""What this replica has lately seen of the queues. It informs replies, and decides nothing."""

import time
from collections import defaultdict
from collections.abc import Sequence

from vivavoce_orchestrator.core.jobs.rules.forecast import Backlog, Forecast, QueueState
from vivavoce_orchestrator.core.jobs.rules.job import Job, State
from vivavoce_orchestrator.core.jobs.store.jobs import Jobs

FIRST_GUESS_SECONDS = 10.0
"""About one answer's analysis. It stands until a job of the queue has completed here."""
SMOOTHING = 0.1
BACKLOG_LIFETIME_SECONDS = 1.0
"""Counting reads an index entry for each waiting job, so replies share a count."""


class Observations:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.queue_states: dict[str, QueueState] = {}
        self._seconds_per_job: dict[str, float] = {}
        self._backlogs: Sequence[Backlog] = ()
        self._counted_at = float("-inf")

    def queue_state(self, queue: str) -> QueueState:
        return self.queue_states.get(queue, QueueState())

    def note(self, job: Job) -> None:
        """Update the queue's usual duration from a job that has just completed."""
        if job.state is State.COMPLETED and job.started_at and job.finished_at:
            seconds = (job.finished_at - job.started_at).total_seconds()
            usual = self._seconds_per_job.get(job.queue, seconds)
            self._seconds_per_job[job.queue] = usual + SMOOTHING * (seconds - usual)

    async def forecast(self) -> Forecast:
        if time.monotonic() > self._counted_at + BACKLOG_LIFETIME_SECONDS:
            self._counted_at = time.monotonic()
            self._backlogs = await self._jobs.backlogs()
        pace = defaultdict(lambda: FIRST_GUESS_SECONDS, self._seconds_per_job)
        return Forecast(self._backlogs, self.queue_states, pace)
