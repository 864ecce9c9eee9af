"""What callers cost while they wait, and how soon they hear that the wait is over."""

import asyncio
import time

from benchmarks.engine.ours import some_at_a_time
from benchmarks.tenfold.rig import ADMIN, Rig

SETTLE_SECONDS = 10
IDLE_SECONDS = 20


async def on_wait(rig: Rig, callers: int) -> str:
    return await _measure(rig, callers, "?wait=300")


async def on_stream(rig: Rig, callers: int) -> str:
    return await _measure(rig, callers, "/events")


async def _measure(rig: Rig, callers: int, suffix: str) -> str:
    """Each caller waits for an interview of its own, which is open and so does not end."""

    async def wait(interview_id: str) -> float:
        async with rig.http.get(f"/api/v1/interviews/{interview_id}{suffix}", headers=ADMIN) as r:
            if b'"status":"cancelled"' not in await r.read():
                raise SystemExit(f"A caller was let go early, with status {r.status}.")
        return time.perf_counter()

    async def cancel(interview_id: str) -> float:
        await rig.platform.call("POST", f"/interviews/{interview_id}/cancel")
        return time.perf_counter()

    later = {"startAt": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3600))}
    videos = await rig.platform.uploads(callers)
    accepted = await some_at_a_time([rig.platform.submit([v], ["echo"], **later) for v in videos])
    ids = [interview["id"] for interview in accepted]
    alone = await _share_of_a_core(rig)
    waits = [asyncio.create_task(wait(each)) for each in ids]
    await asyncio.sleep(SETTLE_SECONDS)
    waiting = await _share_of_a_core(rig)
    began, cpu = time.perf_counter(), rig.cpu_seconds()
    cancelled = await some_at_a_time([cancel(each) for each in ids])
    heard = await asyncio.gather(*waits)
    lag = max(told - ended for told, ended in zip(heard, cancelled, strict=True))
    return (
        f"{waiting:.1%} of a core while they wait, against {alone:.1%} without them;"
        f" ending all took {max(heard) - began:.1f} s and {rig.cpu_seconds() - cpu:.1f} CPU s,"
        f" and each heard within {lag:.2f} s"
    )


async def _share_of_a_core(rig: Rig) -> float:
    cpu = rig.cpu_seconds()
    await asyncio.sleep(IDLE_SECONDS)
    return (rig.cpu_seconds() - cpu) / IDLE_SECONDS
