"""One tenant's interview, from its download to its webhook, beside a tenant whose servers hang."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from statistics import median

from starlette.responses import StreamingResponse

from benchmarks.engine.ours import Platform
from benchmarks.tenfold.rig import Rig
from tests.support.api import video_bytes
from tests.support.web import Seen, Web, web_server

RUNS = 9
SETTLE_SECONDS = 8
"""Long enough for the hanging jobs to have taken all that they can, and for health to notice."""


async def beside_downloads(rig: Rig, downloads: int) -> str:
    async def trickle() -> AsyncIterator[bytes]:
        for byte in video_bytes():
            yield bytes([byte])
            await asyncio.sleep(5)

    async with _comparison(rig) as (web, neighbour, lines):
        video = {"videoUrl": web.serve("/slow.mp4", lambda _: StreamingResponse(trickle()))}
        for _ in range(downloads // 10):
            await neighbour.submit([video] * 10, ["echo"])
    return lines[0]


async def beside_endpoints(rig: Rig, endpoints: int) -> str:
    async def hang(_: Seen) -> None:
        await asyncio.Future()

    async with _comparison(rig) as (web, neighbour, lines):
        for n in range(endpoints):
            await neighbour.call("POST", "/webhooks", json={"url": web.serve(f"/{n}", hang)})
        await neighbour.submit(await neighbour.uploads(10), ["echo"])
    return lines[0]


@contextlib.asynccontextmanager
async def _comparison(rig: Rig) -> AsyncIterator[tuple[Web, Platform, list[str]]]:
    """Time an interview before the block and after it, and put the outcome in the list."""
    lines: list[str] = []
    async with web_server() as web, rig.worker("echo"):
        idle = await _interview_seconds(rig, web)
        yield web, await rig.platform.another_tenant("neighbour"), lines
        await asyncio.sleep(SETTLE_SECONDS)
        beside = await _interview_seconds(rig, web)
        issues = (await rig.platform.call("GET", "/queue/health"))["issues"]
    lines.append(f"{1000 * beside:.0f} ms, against {1000 * idle:.0f} ms alone; health: {issues}")


async def _interview_seconds(rig: Rig, web: Web) -> float:
    arrivals: asyncio.Queue[Seen] = asyncio.Queue()

    def arrive(seen: Seen) -> bytes:
        arrivals.put_nowait(seen)
        return b""

    callback = web.serve("/done", arrive)
    video = {"videoUrl": web.serve("/quick.mp4", video_bytes())}
    seconds = []
    for _ in range(RUNS):
        began = time.perf_counter()
        await rig.platform.submit([video], ["echo"], callbackUrl=callback)
        await asyncio.wait_for(arrivals.get(), 120)
        seconds.append(time.perf_counter() - began)
    return median(seconds)
