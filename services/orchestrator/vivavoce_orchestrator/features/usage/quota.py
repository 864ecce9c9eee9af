"""Refuse new analyses to a tenant that has used up its plan's minutes."""

from datetime import datetime, timedelta

from vivavoce_common.contracts.usage import Amount
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant
from vivavoce_orchestrator.features.usage import rules
from vivavoce_orchestrator.features.usage.store import Ledger

REUSED_FROM_ENTRIES = 1000
REUSE = timedelta(seconds=10)
"""A sum of fewer entries is cheap enough for every request. A larger one serves this long."""


class MonthlyTotals:
    """Each capped tenant's totals for this month, as one replica last read them."""

    def __init__(self, ctx: Context) -> None:
        self._ledger = ctx.store[Ledger]
        self._kept: dict[str, tuple[datetime, dict[str, Amount]]] = {}

    async def of(self, tenant_id: str, now: datetime) -> dict[str, Amount]:
        if kept := self._kept.get(tenant_id):
            read_at, totals = kept
            if now < read_at + REUSE and now.date() == read_at.date():
                return totals
        totals = rules.by_analyzer(await self._ledger.sums(tenant_id, rules.month_of(now.date())))
        if sum(each.videos for each in totals.values()) >= REUSED_FROM_ENTRIES:
            self._kept[tenant_id] = (now, totals)
        return totals


async def check_quota(ctx: Context, tenant: Tenant, now: datetime) -> None:
    if tenant.plan.minutes_per_month is not None:
        totals = await ctx.once(MonthlyTotals).of(tenant.id, now)
        rules.check_within(rules.quota(tenant.plan, totals, now.date()), now)
