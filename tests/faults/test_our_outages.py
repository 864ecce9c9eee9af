"""MongoDB, the media store or the orchestrator is away. The module has a database of its own."""

import asyncio
import signal

import pytest

from tests.faults.outcomes import assert_completed_once, history
from tests.support.api import Api, ok, problem, video_bytes
from tests.support.processes import Orchestrator
from tests.support.servers import ReplicaSet
from tests.support.system import ADMIN_KEY, base_settings
from tests.support.waiting import until
from vivavoce_common.contracts.messages import HEARTBEAT_SECONDS
from vivavoce_orchestrator.infra.database import OPERATION_TIMEOUT_SECONDS
from vivavoce_orchestrator.infra.records import new_id

LEASE_SECONDS = 3 * HEARTBEAT_SECONDS
BURST = 60
PROMPT_SECONDS = 4 * OPERATION_TIMEOUT_SECONDS
"""Far above one timeout, and below what a burst takes if its requests time out in turn."""


@pytest.fixture(scope="module")
def replica_set(tmp_path_factory):
    with ReplicaSet(tmp_path_factory.mktemp("database"), 1) as members:
        yield members


@pytest.fixture
def mongodb(replica_set):
    [member] = replica_set.members
    member.send_signal(signal.SIGCONT)
    member.start()
    return member


@pytest.fixture
def mongo_url(mongodb):
    return mongodb.url


@pytest.fixture
def mongo_database():
    return new_id("test")


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=lambda fault: fault.name)
async def test_database_outage_gives_prompt_503s_and_costs_no_attempt(
    fault, start_system, mongodb, start_analyzer, web, tmp_path
):
    system = await start_system(lease_seconds=LEASE_SECONDS)
    analyzer, gate = await start_analyzer(), tmp_path / "gate"
    running = await system.api.submit(metadata={"waitFor": str(gate)})
    await system.api.step(running, status="active")
    body = await system.api.request_for([{"videoUrl": web.serve("/a.mp4", video_bytes())}])

    def submit():
        return system.api.post("/api/v1/interviews", json=body, headers={"Idempotency-Key": "k"})

    mongodb.send_signal(fault)
    lease = asyncio.create_task(asyncio.sleep(LEASE_SECONDS))
    async with asyncio.timeout(PROMPT_SECONDS):
        for reply in await asyncio.gather(*(submit() for _ in range(BURST))):
            problem(reply, 503, "database_unavailable")
            assert reply.headers["Retry-After"]
    problem(await system.api.get("/readyz"), 503, "database_unavailable")
    ok(await system.api.get("/healthz"))
    gate.touch()
    await until(lambda: analyzer.logged(event="orchestrator_unavailable"))
    await lease

    async def ready():
        return (await system.api.get("/readyz")).is_success

    mongodb.send_signal(signal.SIGCONT)
    await asyncio.to_thread(mongodb.start)
    await until(ready)
    await assert_completed_once(system, running)
    await assert_completed_once(system, ok(await submit()))
    assert len(ok(await system.api.get("/api/v1/interviews"))["items"]) == 2


@pytest.mark.heavy
async def test_killed_orchestrator_costs_no_step_and_no_download_an_attempt(
    amqp_url, mongo_url, mongo_database, start_analyzer, web, tmp_path
):
    settings = base_settings(amqp_url, mongo_url, mongo_database, tmp_path / "media")
    orchestrator = Orchestrator(settings | {"lease_seconds": LEASE_SECONDS}, tmp_path / "log")
    gate, killed = tmp_path / "gate", asyncio.Event()

    async def slow_video(_):
        await killed.wait()
        return video_bytes()

    async with orchestrator, Api(orchestrator.url, ADMIN_KEY) as api:
        await start_analyzer()
        running = await api.submit(metadata={"waitFor": str(gate)})
        downloading = await api.submit([{"videoUrl": web.serve("/a.mp4", slow_video)}])
        await api.step(running, status="active")
        await until(lambda: web.seen)
        orchestrator.kill()
        killed.set()
        await asyncio.sleep(LEASE_SECONDS)  # The length of the outage.
        await orchestrator.ready()

        # Once the download has been taken back, the rescuer has judged the running step too.
        fetch = await api.step(downloading, "fetch", status="completed")
        gate.touch()
        assert {(await api.ended(each))["status"] for each in (running, downloading)} == {
            "completed"
        }
        assert fetch["attempts"] == 1
        assert await history(api, running) == ["started", "completed"]


async def test_media_store_outage_costs_no_attempt(start_system, tmp_path):
    system = await start_system(lease_seconds=0.5)
    interview = await system.api.submit()
    step = await (await system.worker()).take()
    store = tmp_path / "media"
    moved = store.rename(tmp_path / "moved")
    store.touch()

    problem(await step.get_video(worker="w"), 503, "media_store_unavailable")
    problem(await system.api.post("/api/v1/media", content=b"x"), 503, "media_store_unavailable")
    assert (await system.api.step(interview))["attempts"] == 0
    store.unlink()
    moved.rename(store)
    await step.complete()
    await assert_completed_once(system, interview)
