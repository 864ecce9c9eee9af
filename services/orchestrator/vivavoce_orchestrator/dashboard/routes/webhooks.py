"""The tenant's webhook endpoints, and the log of deliveries."""

import asyncio
from typing import Literal

from fastapi import Request, Response

from vivavoce_common.contracts.interviews import JobStatus
from vivavoce_orchestrator.dashboard.pages import PAGE_ROWS, Outcome, render, section
from vivavoce_orchestrator.dashboard.sessions import Integrator, Viewer
from vivavoce_orchestrator.features.webhooks import deliveries as webhooks
from vivavoce_orchestrator.features.webhooks.store.endpoints import Endpoints
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx, Cursor

router = section("/webhooks")


@router.get("")
async def webhooks_page(
    ctx: Ctx,
    caller: Viewer,
    request: Request,
    endpoint: str = "",
    status: Literal[JobStatus, ""] = "",
    cursor: Cursor = None,
) -> Response:
    tenant_id = caller.tenant.id
    endpoints, deliveries = await asyncio.gather(
        ctx.store[Endpoints].of_tenants([tenant_id]),
        webhooks.list_deliveries(
            ctx, tenant_id, cursor, PAGE_ROWS, endpoint_id=endpoint or None, status=status or None
        ),
    )
    by_id = {each.id: each.resource() for each in endpoints}
    return render(request, "webhooks.html", endpoints=by_id, deliveries=deliveries)


@router.post("/deliveries/{delivery_id}/replay")
async def replay_event(ctx: Ctx, caller: Integrator, delivery_id: str) -> Outcome:
    delivery = await webhooks.replay(ctx, caller, delivery_id, None, clock.now())
    return Outcome(message=f"Sending {delivery.event_type} again, as a new delivery.")


@router.post("/{endpoint_id}/test")
async def try_endpoint(ctx: Ctx, caller: Integrator, endpoint_id: str) -> Outcome:
    await webhooks.send_test(ctx, caller, endpoint_id, clock.now())
    return Outcome(message="Sending a test event.")
