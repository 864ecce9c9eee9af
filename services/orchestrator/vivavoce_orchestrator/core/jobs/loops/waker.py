"""Puts delayed jobs in line when their time comes, and closes interviews at their `closeAt`."""

from datetime import datetime, timedelta

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.advance import advance, mark_changed
from vivavoce_orchestrator.core.interviews.rules import commands
from vivavoce_orchestrator.core.jobs.rules import lifecycle

INTERVAL = timedelta(seconds=2)
"""How late an interview can close. A delayed job is seen ahead, and wakes on time."""
BATCH = 500


class Waker:
    def __init__(self, ctx: Context) -> None:
        self.wake = ctx.signals.delayed_work
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        store = self._ctx.store
        overdue = await store.interviews.due_to_close(now, BATCH)
        closed = await store.interviews.save_many(
            mark_changed(commands.close(each)) for each in overdue
        )
        await advance(self._ctx, [interview.id for interview in closed], now)

        soon = await store.jobs.delayed(now + INTERVAL, BATCH)
        due = [lifecycle.wake(job, now) for job in soon if job.run_at <= now]
        self._ctx.signals.moved(await store.jobs.save_many(due))
        if len(due) == BATCH:
            return 0
        next_due = soon[len(due)].run_at if len(soon) > len(due) else now + INTERVAL
        return (next_due - now).total_seconds()
