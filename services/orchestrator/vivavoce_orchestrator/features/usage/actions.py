"""Write the ledger, and read a tenant's usage from it."""

from collections.abc import Collection
from datetime import date

from vivavoce_common.contracts.usage import Usage
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller, Tenant
from vivavoce_orchestrator.features.usage import rules
from vivavoce_orchestrator.features.usage.store import Ledger
from vivavoce_orchestrator.infra.refusals import NotFoundError


async def record(ctx: Context, due: Collection[Job], steps: Collection[Job]) -> None:
    await ctx.store[Ledger].add(rules.entries_for(due, steps))


async def billed_tenant(ctx: Context, caller: Caller, tenant_id: str | None) -> Tenant:
    """The caller's own tenant or, for an admin, any. An erased one still has its last bill."""
    if tenant_id is None or tenant_id == caller.tenant.id:
        return caller.tenant
    caller.require("admin")
    if tenant := await ctx.store.tenants.get(tenant_id):
        return tenant
    raise NotFoundError("tenant")


async def read_usage(ctx: Context, tenant: Tenant, days: rules.Days, today: date) -> Usage:
    sums = await ctx.store[Ledger].sums(tenant.id, days)
    month = await ctx.store[Ledger].sums(tenant.id, rules.month_of(today))
    return Usage(
        tenant_id=tenant.id,
        from_=days.first,
        to=days.last,
        totals=rules.by_analyzer(sums),
        days=rules.by_day(sums),
        quota=rules.quota(tenant.plan, rules.by_analyzer(month), today),
    )
