"""A tenant's usage."""

from typing import Annotated

from fastapi import Query

from vivavoce_common.contracts.usage import Day, Usage
from vivavoce_orchestrator.features.usage import actions
from vivavoce_orchestrator.features.usage.rules import asked_days
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx, Viewer
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Administration")


@router.get("/usage")
async def read_usage(
    ctx: Ctx,
    caller: Viewer,
    first: Annotated[
        Day | None, Query(alias="from", description="By default, the first of `to`'s month.")
    ] = None,
    to: Annotated[Day | None, Query(description="It is included. By default, today.")] = None,
    tenant_id: Annotated[
        str | None, Query(alias="tenantId", description="Another tenant's needs an admin key.")
    ] = None,
) -> Usage:
    """The analyses that completed, by analyzer and by day in UTC. No erasure lowers them."""
    today = clock.now().date()
    tenant = await actions.billed_tenant(ctx, caller, tenant_id)
    return await actions.read_usage(ctx, tenant, asked_days(first, to, today), today)
