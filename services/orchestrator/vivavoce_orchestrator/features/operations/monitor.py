"""Raises alerts, and keeps the tallies of finished jobs counted."""

from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.operations.alerts import update_alerts
from vivavoce_orchestrator.features.operations.health import take_snapshot
from vivavoce_orchestrator.features.operations.settings import AlertSettings
from vivavoce_orchestrator.features.operations.store.overview import Overview


class Monitor:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        # The tallies come first, because a snapshot counts for itself whatever they leave out.
        if not await self._ctx.store[Overview].tally(now):
            return 0
        await update_alerts(self._ctx, await take_snapshot(self._ctx, None, now))
        return self._ctx.settings_of(AlertSettings).alert_interval_seconds
