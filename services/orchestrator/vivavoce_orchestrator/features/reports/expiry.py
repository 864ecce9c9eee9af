"""Deletes the reports that have expired."""

from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.reports.actions import delete_report
from vivavoce_orchestrator.features.reports.store.reports import Reports

BATCH = 100


class ReportExpiry:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    async def run_once(self, now: datetime) -> float:
        while expired := await self._ctx.store[Reports].expired(now, BATCH):
            for report in expired:
                await delete_report(self._ctx, report.tenant_id, report.id)
        return self._ctx.settings.cleanup_seconds
