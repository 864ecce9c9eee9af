"""Fires each schedule's ticks. A tick's job has an id derived from it, so any replica may."""

from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.actions import enqueue
from vivavoce_orchestrator.features.schedules.rules import tick
from vivavoce_orchestrator.features.schedules.store import Schedules

INTERVAL_SECONDS = 5
BATCH = 200


class Scheduler:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        ticks = [
            tick(schedule, now) for schedule in await self._ctx.store[Schedules].due(now, BATCH)
        ]
        await enqueue(self._ctx, [job for job, _ in ticks])
        await self._ctx.store[Schedules].save_many(schedule for _, schedule in ticks)
        # It looks on the multiples of the interval, so a tick on the minute is not late.
        return 0 if len(ticks) == BATCH else INTERVAL_SECONDS - now.timestamp() % INTERVAL_SECONDS
