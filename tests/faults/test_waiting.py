"""Work that waits: for hours, behind a backlog, or for a limit that two replicas share."""

import asyncio
from datetime import timedelta

from starlette.responses import Response

from tests.faults.outcomes import assert_completed_once, history
from tests.support.api import problem, video_bytes
from vivavoce_orchestrator.core.jobs.loops.republisher import Republisher
from vivavoce_orchestrator.core.jobs.loops.rescuer import Rescuer
from vivavoce_orchestrator.core.jobs.loops.waker import Waker
from vivavoce_orchestrator.core.jobs.rules.job import HELD
from vivavoce_orchestrator.core.tenants.rules.tenants import Plan
from vivavoce_orchestrator.infra import clock

EXPIRED = Response(b"<Message>Request has expired</Message>", 403)


async def test_step_delayed_by_hours_holds_no_message_and_outlives_a_restart(start_system):
    before = await start_system()
    due = clock.now() + timedelta(hours=5)
    interview = await before.api.submit(startAt=due.isoformat())
    await before.api.step(interview, status="delayed", waitingReason="start_at")
    await before.stop()

    system = await start_system()
    await Waker(system.ctx).run_once(due - timedelta(seconds=1))
    assert (await system.api.step(interview))["status"] == "delayed"
    assert (await system.ctx.broker.depth("echo")).ready == 0
    await Waker(system.ctx).run_once(due)
    (await system.worker()).answer_all()
    await assert_completed_once(system, interview)


async def test_hours_without_a_worker_cost_no_attempt(system):
    interview = await system.api.submit()
    await system.api.step(interview, waitingReason="no_worker")
    for hours in range(1, 10):
        for loop in (Rescuer(system.ctx), Republisher(system.ctx)):
            await loop.run_once(clock.now() + timedelta(hours=hours))
    (await system.worker()).answer_all()
    await assert_completed_once(system, interview)
    assert await history(system.api, interview) == ["completed"]


async def test_address_that_expires_behind_a_backlog_was_fetched_already(system, web):
    api = await system.tenant("small", plan=Plan(concurrency=1))
    url = web.serve("/a.mp4", video_bytes()) + "?signature=s"
    interviews = [await api.submit([{"videoUrl": url}] * 2) for _ in range(3)]
    for interview in interviews:
        for video in range(2):
            await api.step(interview, "fetch", video, status="completed")
    web.serve("/a.mp4", EXPIRED)

    worker = await system.worker()
    for _ in range(6):
        step = await worker.take()
        assert (await step.get_video()).content == video_bytes()
        await step.complete()
    assert {(await api.ended(each))["status"] for each in interviews} == {"completed"}

    [late] = (await api.ended(await api.submit([{"videoUrl": url}])))["videos"]
    assert (late["error"]["code"], late["error"]["retryable"]) == ("url_expired", False)
    assert len(web.seen) == 7


async def test_submission_rate_holds_across_replicas(start_system, web):
    replicas = [await start_system(), await start_system()]
    apis = [await each.tenant("small", plan=Plan(submissions_per_minute=5)) for each in replicas]
    body = await apis[0].request_for([{"videoUrl": web.serve("/a.mp4", video_bytes())}])
    replies = await asyncio.gather(*(api.post("/api/v1/interviews", json=body) for api in apis * 8))

    refused = [reply for reply in replies if reply.status_code != 202]
    assert len(refused) == 16 - 5
    for reply in refused:
        problem(reply, 429, "rate_limited")
        assert 1 <= int(reply.headers["Retry-After"]) <= 60


async def test_queue_rate_holds_across_replicas(start_system):
    analyzers = {"echo": {"rate": {"count": 3, "seconds": 3600}}, "other": {}}
    replicas = [await start_system(analyzers=analyzers) for _ in range(2)]
    worker = await replicas[0].worker(prefetch=10)
    interviews = await asyncio.gather(*(each.api.submit(4) for each in replicas))
    for _ in range(3):
        await (await worker.take()).complete()

    # Each dispatcher has passed over the waiting steps by the time it has sent a later one.
    for replica in replicas:
        (await replica.worker("other")).answer_all()
        await replica.api.ended(await replica.api.submit(analyses=["other"]))
    steps = await replicas[0].ctx.store.jobs.steps([each["id"] for each in interviews])
    assert sum(job.dispatch for jobs in steps.values() for job in jobs) == 3


async def test_concurrency_holds_across_replicas_under_load(start_system):
    replicas = [await start_system(), await start_system()]
    apis = [await each.tenant("small", plan=Plan(concurrency=2)) for each in replicas]
    worker = await replicas[0].worker(prefetch=10)
    interviews = await asyncio.gather(*(api.submit() for api in apis * 3))

    # Each result frees a slot, and an urgent submission wakes both dispatchers to take it.
    jobs, in_hand = replicas[0].database().jobs, await worker.take()
    for _ in interviews:
        finished, in_hand = in_hand, await worker.take()
        assert jobs.count_documents({"state": {"$in": HELD}}) == 2
        await asyncio.gather(finished.complete(), *(api.submit(priority="high") for api in apis))
