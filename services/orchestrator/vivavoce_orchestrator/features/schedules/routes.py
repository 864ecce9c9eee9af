"""Reports and cleanups that repeat."""

from vivavoce_common.contracts.interviews import Page
from vivavoce_common.contracts.reports import ScheduleRequest, ScheduleResource
from vivavoce_orchestrator.features.schedules import actions as schedules
from vivavoce_orchestrator.features.schedules.store import Schedules
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import (
    DEFAULT_PAGE,
    Ctx,
    Cursor,
    IdempotencyKey,
    Integrator,
    Limit,
    Viewer,
)
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Follow-up jobs", "/api/v1/schedules")


@router.post("", status_code=201)
async def create_schedule(
    ctx: Ctx, caller: Integrator, request: ScheduleRequest, key: IdempotencyKey = None
) -> ScheduleResource:
    """Each tick fires once: with several replicas, over clock changes, and after downtime."""
    return (await schedules.create_schedule(ctx, caller, request, key, clock.now())).resource()


@router.get("")
async def list_schedules(
    ctx: Ctx, caller: Viewer, cursor: Cursor = None, limit: Limit = DEFAULT_PAGE
) -> Page[ScheduleResource]:
    found = await ctx.store[Schedules].page(caller.tenant.id, cursor, limit)
    return Page(items=[each.resource() for each in found.records], next_cursor=found.next_cursor)


@router.get("/{schedule_id}")
async def read_schedule(ctx: Ctx, caller: Viewer, schedule_id: str) -> ScheduleResource:
    return (await schedules.find_schedule(ctx, caller.tenant.id, schedule_id)).resource()


@router.delete("/{schedule_id}", status_code=204)
async def delete_schedule(ctx: Ctx, caller: Integrator, schedule_id: str) -> None:
    await schedules.delete_schedule(ctx, caller, schedule_id, clock.now())
