"""Whether this replica lives, and whether it can do all its work."""

from vivavoce_common.contracts.messages import Acknowledgement
from vivavoce_orchestrator.infra.broker import BlockedError
from vivavoce_orchestrator.infra.refusals import UnavailableError
from vivavoce_orchestrator.web.parameters import Ctx
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Operations", "")


@router.get("/healthz")
async def check_alive() -> Acknowledgement:
    return Acknowledgement()


@router.get("/readyz")
async def check_ready(ctx: Ctx, broker: bool = True) -> Acknowledgement:
    """MongoDB and RabbitMQ answer. A load balancer should ask with `broker=false`, since
    submissions are accepted while only RabbitMQ is down.
    """
    ctx.store.check_reachable()
    await ctx.store.ping()
    if broker and await ctx.broker.blocked():
        raise UnavailableError("broker_unavailable", str(BlockedError()))
    if broker and not ctx.broker.connected:
        raise UnavailableError("broker_unavailable", "RabbitMQ is down. Check VIVAVOCE_AMQP_URL.")
    return Acknowledgement()
