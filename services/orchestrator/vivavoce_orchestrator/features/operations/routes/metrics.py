"""The page that Prometheus scrapes."""

from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from vivavoce_orchestrator.features.operations import metrics
from vivavoce_orchestrator.features.operations.health import take_snapshot
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx, Monitor
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Operations", "")


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(ctx: Ctx, caller: Monitor) -> PlainTextResponse:
    """In Prometheus's text format, for all tenants together."""
    page = metrics.render(await take_snapshot(ctx, caller.scope, clock.now()))
    return PlainTextResponse(page, media_type=CONTENT_TYPE_PLAIN_0_0_4)
