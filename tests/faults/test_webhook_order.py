"""Webhooks arrive out of order after retries."""

from datetime import timedelta

from starlette.responses import Response

from tests.support.waiting import until
from tests.support.webhooks import add_endpoint, deliveries, received, verified
from vivavoce_orchestrator.core.jobs.loops.waker import Waker
from vivavoce_orchestrator.infra import clock


async def test_version_tells_the_newest_event_from_the_last_to_arrive(start_system, web):
    system = await start_system(queues={"webhook": {"backoffSeconds": [3600]}})
    api, worker = system.api, await system.worker()
    url = web.serve("/hook", Response(status_code=503))
    endpoint = await add_endpoint(api, url, events=["interview.*"])

    interview = await api.submit()
    await (await worker.take()).fail()
    await until(lambda: deliveries(api, status="delayed"))
    web.serve("/hook", b"")
    await api.act(interview, "retry")
    await (await worker.take()).complete()
    await received(web, "/hook", 2)
    await Waker(system.ctx).run_once(clock.now() + timedelta(days=1))

    arrivals = await received(web, "/hook", 3)
    refused, newer, stale = (verified(seen, endpoint["secret"]) for seen in arrivals)
    assert (newer["type"], stale["type"]) == ("interview.completed", "interview.failed")
    assert stale == refused
    current = await api.read(interview)
    assert stale["data"]["version"] < newer["data"]["version"] == current["version"]
    assert newer["data"]["status"] == current["status"]
