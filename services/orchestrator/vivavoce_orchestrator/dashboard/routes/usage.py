"""A tenant's usage, a month at a time."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import Query, Request, Response

from vivavoce_orchestrator.dashboard.pages import render, section
from vivavoce_orchestrator.dashboard.sessions import Viewer
from vivavoce_orchestrator.features.usage import actions
from vivavoce_orchestrator.features.usage.rules import month_of
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx

router = section()

_Month = Annotated[str, Query(pattern=r"^([1-8]\d{3}-(0[1-9]|1[0-2]))?$")]
_DAY = timedelta(days=1)


@router.get("/usage")
async def usage_page(
    ctx: Ctx, caller: Viewer, request: Request, tenant: str = "", month: _Month = ""
) -> Response:
    today = clock.now().date()
    days = month_of(date.fromisoformat(f"{month}-01") if month else today)
    billed = await actions.billed_tenant(ctx, caller, tenant.strip() or None)
    return await render(
        request,
        "usage.html",
        tenant=billed,
        usage=await actions.read_usage(ctx, billed, days, today),
        earlier=f"{days.first - _DAY:%Y-%m}",
        later=f"{days.last + _DAY:%Y-%m}" if days.last < today else None,
    )
