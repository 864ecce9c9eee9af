"""Record the analyses that a release without a ledger completed."""

from datetime import datetime, timedelta

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.usage.actions import record
from vivavoce_orchestrator.features.usage.rules import entry_id
from vivavoce_orchestrator.features.usage.store import CompletedSteps, Ledger

BATCH = 1000
"""Far more than can end in one millisecond, so a full batch always moves the bookmark."""
INTERVAL_SECONDS = 600
BETWEEN_BATCHES_SECONDS = 0.2
LATE_WRITES = timedelta(minutes=5)
"""A step is written a moment after its end, and by another clock, so the last are read again."""


class Backfill:
    """Reads all stored steps once, and then those that ended since its last look.

    It goes on looking because an older replica may work beside this one, or after a rollback.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        store = self._ctx.store
        completed = await store[CompletedSteps].since_bookmark(BATCH)
        if not completed:
            return INTERVAL_SECONDS
        by_entry = {entry_id(each.job_id, each.run): each for each in completed}
        lacking = by_entry.keys() - await store[Ledger].known(by_entry)
        if interview_ids := {by_entry[each].interview_id for each in lacking}:
            steps = await store.jobs.steps_to_list(interview_ids)
            await record(self._ctx, steps, steps)

        last, settled = completed[-1].finished_at, now - LATE_WRITES
        await store[CompletedSteps].move_bookmark(min(last, settled))
        more = len(completed) == BATCH and last < settled
        return BETWEEN_BATCHES_SECONDS if more else INTERVAL_SECONDS
