"""How long the longest lists, and each page's first use, keep other requests waiting."""

from benchmarks.engine.ours import some_at_a_time
from benchmarks.tenfold.bursts import ANALYZERS, VIDEOS
from benchmarks.tenfold.rig import Rig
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
        lines.append(f"{path}: {await rig.timed_get(path, cookies)}")
    return "\n    ".join(lines)
