"""Try each service that the orchestrator depends on, and say what to do about one that is down."""

import asyncio
import time
from collections.abc import Awaitable

from vivavoce_common.contracts.operations import Dependency
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.search import actions as search
from vivavoce_orchestrator.infra.broker import BrokerError
from vivavoce_orchestrator.infra.database import StoreError
from vivavoce_orchestrator.infra.media_store import MediaStoreError, try_writing

PROBE_SECONDS = 5

_SERVICES = {
    "mongodb": ("MongoDB", "Check its log, that it has a primary, and VIVAVOCE_MONGO_URL."),
    "rabbitmq": (
        "RabbitMQ",
        "Start it, or check VIVAVOCE_AMQP_URL. Submissions are accepted meanwhile, and wait.",
    ),
    "mediaStore": ("The media store", "Check its free space, and VIVAVOCE_MEDIA_STORE."),
    "search": ("The search server", "Start it, or check VIVAVOCE_SEARCH_URL."),
}


async def probe_all(ctx: Context, *, writing: bool) -> list[Dependency]:
    """`writing` also stores a few bytes, which finds a full disk."""
    probes: dict[str, Awaitable[str | None]] = {
        "mongodb": ctx.store.ping(),
        "rabbitmq": _ask_broker(ctx),
        "mediaStore": try_writing(ctx.store.objects) if writing else ctx.store.objects.ping(),
    }
    if ctx.settings.search_url:
        probes["search"] = search.probe(ctx)
    return await asyncio.gather(*(_probe(name, probe) for name, probe in probes.items()))


async def _probe(name: str, probe: Awaitable[str | None]) -> Dependency:
    began = time.monotonic()
    try:
        cause = await asyncio.wait_for(probe, PROBE_SECONDS)
    except TimeoutError:
        cause = f"no answer in {PROBE_SECONDS} s"
    except MediaStoreError as error:
        cause = str(error)
    except (OSError, StoreError) as error:
        cause = type(error).__name__
    latency = round(1000 * (time.monotonic() - began), 1)
    if cause is None:
        return Dependency(name=name, status="up", latency_ms=latency)
    title, cure = _SERVICES[name]
    problem = f"{title} is down: {cause.removesuffix('.')}."
    return Dependency(
        name=name, status="down", latency_ms=latency, problem=problem, recommendation=cure
    )


async def _ask_broker(ctx: Context) -> str | None:
    try:
        await ctx.broker.depth(next(name for name, q in ctx.catalog.queues.items() if q.on_broker))
    except BrokerError as error:
        return str(error)
    return None
