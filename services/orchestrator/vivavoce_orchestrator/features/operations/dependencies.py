"""Run the declared probes, and say what to do about a service that is down."""

import asyncio
import time

from vivavoce_common.contracts.operations import Dependency
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.feature import Probe
from vivavoce_orchestrator.infra.broker import BrokerError
from vivavoce_orchestrator.infra.database import StoreError
from vivavoce_orchestrator.infra.media_store import MediaStoreError

PROBE_SECONDS = 5


async def probe_all(ctx: Context, *, writing: bool) -> list[Dependency]:
    """Try each service. `writing` also stores a few bytes, which finds a full disk."""
    declared = (probe for feature in ctx.features.values() for probe in feature.probes)
    probes = [probe for probe in declared if not ctx.settings.lacks(probe.needs_setting)]
    return await asyncio.gather(*(_run(ctx, probe, writing) for probe in probes))


async def _run(ctx: Context, probe: Probe, thorough: bool) -> Dependency:
    check = probe.thorough_check if thorough and probe.thorough_check else probe.check
    began = time.monotonic()
    try:
        cause = await asyncio.wait_for(check(ctx), PROBE_SECONDS)
    except TimeoutError:
        cause = f"no answer in {PROBE_SECONDS} s"
    except (BrokerError, MediaStoreError) as error:
        cause = str(error)
    except (OSError, StoreError) as error:
        cause = type(error).__name__
    latency = round(1000 * (time.monotonic() - began), 1)
    if cause is None:
        return Dependency(name=probe.name, status="up", latency_ms=latency)
    return Dependency(
        name=probe.name,
        status="down",
        latency_ms=latency,
        problem=f"{probe.title} is down: {cause.removesuffix('.')}.",
        recommendation=probe.cure,
    )
