"""Who goes first, and what holds a step back."""

import asyncio
from datetime import datetime, timedelta

from tests.support.api import ok, problem, video_bytes
from tests.support.waiting import until
from vivavoce_orchestrator.core.jobs.rules.forecast import Pause
from vivavoce_orchestrator.core.jobs.rules.job import State
from vivavoce_orchestrator.core.tenants.rules.tenants import PLANS, Plan
from vivavoce_orchestrator.infra import clock

ECHO = [Pause("echo", None)]
ONE_AT_A_TIME = {"echo": {"concurrency": 1}}


async def names_in_order(system, count):
    """Resume the queue, and give the `name` of each step in the order that it arrives."""
    worker, names = await system.worker(), []
    await system.ctx.store.pauses.remove(ECHO)
    for _ in range(count):
        step = await worker.take()
        names.append(step.body["metadata"]["name"])
        await step.complete()
    return names


async def test_priority_goes_first_and_then_whole_interviews_by_age(start_system):
    system = await start_system(analyzers=ONE_AT_A_TIME)
    await system.ctx.store.pauses.add(ECHO)
    for name, priority, videos in [
        ("low", "low", 1),
        ("old", "normal", 2),
        ("new", "normal", 2),
        ("high", "high", 1),
    ]:
        interview = await system.api.submit(videos, priority=priority, metadata={"name": name})
    await system.api.step(interview, waitingReason="paused")
    assert await names_in_order(system, 6) == ["high", "old", "old", "new", "new", "low"]


async def test_tenants_take_turns_whatever_their_priority(start_system):
    system = await start_system(analyzers=ONE_AT_A_TIME)
    await system.ctx.store.pauses.add(ECHO)
    await (await system.tenant("a")).submit(4, priority="high", metadata={"name": "a"})
    await (await system.tenant("b")).submit(2, priority="low", metadata={"name": "b"})
    assert await names_in_order(system, 6) == list("ababaa")


async def test_broker_holds_only_a_window_of_the_backlog(system):
    interview = await system.api.submit(12)
    await system.api.step(interview, video=11, waitingReason="no_worker", attempts=0)
    assert (await system.ctx.broker.depth("echo")).ready == 1


async def test_start_at_delays_the_analysis_but_not_the_download(system, web):
    start_at = clock.now() + timedelta(hours=3)
    videos = [{"videoUrl": web.serve("/a", video_bytes())}]
    interview = await system.api.submit(videos, startAt=start_at.isoformat())
    await system.api.step(interview, status="delayed", waitingReason="start_at")
    waiting = await system.api.read(interview)
    assert waiting["videos"][0]["steps"]["fetch"]["status"] == "completed"
    assert datetime.fromisoformat(waiting["estimatedFinishAt"]) > start_at


async def test_pause_takes_back_what_the_broker_holds(system):
    interview = await system.api.submit()
    await until(lambda: system.ctx.store.jobs.in_state(State.DISPATCHED))
    await system.ctx.store.pauses.add(ECHO)

    async def withdrawn():
        return (
            not (await system.ctx.store.jobs.survey()).holds
            and not (await system.ctx.broker.depth("echo")).ready
        )

    await until(withdrawn)
    await system.ctx.store.pauses.remove(ECHO)
    (await system.worker()).answer_all()
    assert (await system.api.ended(interview))["status"] == "completed"


async def test_over_the_plans_concurrency_a_step_waits_and_says_why(system):
    free = await system.tenant("free", plan=PLANS["free"])
    worker = await system.worker(prefetch=10)
    interview = await free.submit(3)
    first, _ = await worker.take(), await worker.take()
    await free.step(interview, video=2, waitingReason="tenant_limit")
    assert worker.unread == 0
    await first.complete()
    assert (await worker.take()).body["videoId"] == "3"


async def test_over_the_plans_rate_is_429_and_a_repeat_is_not_counted(system):
    api = await system.tenant("small", plan=Plan(name="custom", submissions_per_minute=2))
    body, key = await api.request_for(), {"Idempotency-Key": "k"}
    for reply in await asyncio.gather(
        *(api.post("/api/v1/interviews", json=body, headers=key) for _ in range(5))
    ):
        ok(reply)
    await api.submit()
    refused = await api.post("/api/v1/interviews", json=await api.request_for())
    assert "2 submissions a minute" in problem(refused, 429, "rate_limited")
    assert 1 <= int(refused.headers["Retry-After"]) <= 60


async def test_queue_rate_lets_only_so_many_through(start_system):
    system = await start_system(
        analyzers={"echo": {"rate": {"count": 2, "seconds": 3600}}, "other": {}}
    )
    for analyzer in ("echo", "other"):
        (await system.worker(analyzer)).answer_all()
    interview = await system.api.submit(4, analyses=["echo", "other"])
    await system.api.step(interview, "other", video=3, status="completed")
    await system.api.step(interview, "echo", video=1, status="completed")
    videos = (await system.api.read(interview))["videos"]
    assert [video["steps"]["echo"]["status"] for video in videos] == ["completed"] * 2 + [
        "waiting"
    ] * 2
