"""The state of the queues at a glance, and their pause buttons."""

import asyncio
from typing import Annotated

from fastapi import Query, Request, Response

from vivavoce_orchestrator.dashboard.charts import count_axis, time_axis
from vivavoce_orchestrator.dashboard.pages import Outcome, go_to, render, section
from vivavoce_orchestrator.dashboard.sessions import ROOT, Operator, Viewer
from vivavoce_orchestrator.features.operations import health, pauses
from vivavoce_orchestrator.features.operations import stats as operations
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx

router = section()

PERIODS = {10: "10 minutes", 60: "1 hour", 360: "6 hours", 1440: "24 hours"}
"""What the charts can cover, by its minutes."""


@router.get("")
async def overview_page(
    ctx: Ctx,
    caller: Viewer,
    request: Request,
    minutes: Annotated[int, Query(ge=1, le=max(PERIODS))] = 60,
) -> Response:
    if not caller.key.may_act_as("operator"):
        return go_to(f"{ROOT}/interviews")
    now = clock.now()
    stats, state, history = await asyncio.gather(
        operations.stats(ctx, caller.scope, now),
        health.detailed_health(ctx, caller.scope, now),
        operations.history(ctx, caller.scope, now, minutes),
    )
    return await render(
        request,
        "overview.html",
        stats=stats,
        health=state,
        history=history,
        jobs_axis=count_axis(max(point.completed + point.failed for point in history.points)),
        wait_axis=time_axis(max(point.max_wait_seconds or 0 for point in history.points)),
        periods=PERIODS,
        minutes=minutes,
        catalog=ctx.catalog,
    )


@router.post("/queues/{queue}/pause")
async def pause_queue(ctx: Ctx, caller: Operator, queue: str) -> Outcome:
    await pauses.stop(ctx, caller, queue, clock.now())
    whom = caller.tenant.name if caller.scope else "all tenants"
    return Outcome(message=f"Paused {queue} for {whom}. Running jobs will finish.")


@router.post("/queues/{queue}/resume")
async def resume_queue(
    ctx: Ctx, caller: Operator, queue: str, tenant: str | None = None
) -> Outcome:
    remaining = await pauses.lift(ctx, caller, queue, tenant, clock.now())
    message = f"Resumed {queue} for {tenant}." if tenant else f"Resumed {queue}."
    if remaining:
        whom = ", ".join(sorted(each.tenant_id or "all tenants" for each in remaining))
        message += f" It stays paused for {whom}."
    return Outcome(message=message)
