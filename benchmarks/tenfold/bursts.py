"""A burst of candidates, from one tenant or from many, whose steps do nothing."""

import asyncio
import time
from collections.abc import Sequence

from benchmarks.engine.ours import Platform, some_at_a_time
from benchmarks.tenfold.rig import Rig
from tests.support.waiting import until

ANALYZERS = ["echo", "other"]
VIDEOS = 3
PATIENCE_SECONDS = 600


async def of_candidates(rig: Rig, candidates: int) -> str:
    return await _measure(rig, [rig.platform] * candidates)


async def of_tenants(rig: Rig, tenants: int) -> str:
    """Each tenant has one candidate."""
    return await _measure(
        rig, await some_at_a_time([rig.platform.another_tenant(f"t{n}") for n in range(tenants)])
    )


async def _measure(rig: Rig, submitters: Sequence[Platform]) -> str:
    """The whole burst waits before a worker comes, as it does when steps take seconds."""
    videos = await some_at_a_time([each.uploads(VIDEOS) for each in submitters])
    steps = len(submitters) * VIDEOS * len(ANALYZERS)

    async def all_done() -> bool:
        await asyncio.sleep(0.25)
        stats = await rig.platform.call("GET", "/queue/stats")
        return bool(stats["completed"] == stats["total"])

    began, cpu = time.perf_counter(), rig.cpu_seconds()
    await asyncio.gather(
        *(each.submit(own, ANALYZERS) for each, own in zip(submitters, videos, strict=True))
    )
    accepted = time.perf_counter() - began
    async with rig.worker(*ANALYZERS):
        await until(all_done, PATIENCE_SECONDS)
    used = rig.cpu_seconds() - cpu
    return (
        f"accepted in {accepted:.1f} s, done in {time.perf_counter() - began:.1f} s;"
        f" {used:.1f} CPU s, or {1000 * used / steps:.1f} ms a step; {rig.peak_megabytes()} MB"
    )
