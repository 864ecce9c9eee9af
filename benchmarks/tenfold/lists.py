"""How long the longest lists, and each page's first use, keep other requests waiting."""

import time

from benchmarks.engine.ours import some_at_a_time
from benchmarks.tenfold.bursts import ANALYZERS, VIDEOS
from benchmarks.tenfold.rig import ADMIN, Rig
from vivavoce_common.contracts.submissions import MAX_VIDEOS
from vivavoce_orchestrator.dashboard.sessions import SESSION_COOKIE
from vivavoce_orchestrator.web.parameters import MAX_PAGE

LISTS = ("interviews", "events", "queue/jobs")
PAGES = ("", "/interviews", "/jobs", "/usage", "/webhooks")


async def read(rig: Rig, candidates: int) -> str:
    """One candidate more has the most answers that are allowed."""
    platform = rig.platform
    sizes = [VIDEOS] * candidates + [MAX_VIDEOS]
    videos = [await platform.uploads(size) for size in sizes]
    async with rig.worker(*ANALYZERS):
        accepted = await some_at_a_time([platform.submit(own, ANALYZERS) for own in videos])
        await platform.until_completed(accepted)
    link = await platform.call("POST", "/sign-in-links")
    async with rig.http.get(link["url"], allow_redirects=False) as entered:
        cookies = {SESSION_COOKIE: entered.cookies[SESSION_COOKIE].value}

    lines = []
    for path in (
        *(f"/api/v1/{name}?limit={MAX_PAGE}" for name in LISTS),
        *(f"/dashboard{page}" for page in (*PAGES, f"/interviews/{accepted[-1]['id']}")),
        "/openapi.json",
        "/metrics",
    ):
        began = time.perf_counter()
        request = rig.http.get(path, headers=ADMIN, cookies=cookies, allow_redirects=False)
        async with rig.stalls() as stalls, request as reply:
            size = len(await reply.read())
        if reply.status != 200:
            raise SystemExit(f"{path} answered {reply.status}.")
        lines.append(
            f"{path}: {size / 1e6:.1f} MB in {time.perf_counter() - began:.2f} s,"
            f" held others for up to {1000 * max(stalls, default=0):.0f} ms"
        )
    return "\n    ".join(lines)
