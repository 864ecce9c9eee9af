"""Raises alerts, and keeps the tallies of finished jobs counted."""

from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.operations.alerts import update_alerts
from vivavoce_orchestrator.features.operations.health import survey


class Monitor:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        # The tallies come first, because a survey counts for itself whatever they leave out.
        if not await self._ctx.store.overview.tally(now):
            return 0
        await update_alerts(self._ctx, await survey(self._ctx, None, now))
        return self._ctx.settings.alert_interval_seconds
