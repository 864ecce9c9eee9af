"""Workers that hang, crash and die: the real runtime in processes of its own."""

import signal

from tests.faults.outcomes import assert_completed_once, events_of, history
from tests.support.waiting import until
from vivavoce_common.contracts.messages import HEARTBEAT_SECONDS, MAX_RESULT_BYTES
from vivavoce_orchestrator.core.tenants.rules.tenants import Plan

SHORT_LEASE = 3 * HEARTBEAT_SECONDS
ENDLESS_LEASE = 3600


async def test_model_that_holds_the_gil_keeps_its_lease_and_its_broker(
    start_system, start_analyzer
):
    system = await start_system(lease_seconds=SHORT_LEASE)
    analyzer = await start_analyzer()
    interview = await system.api.submit(metadata={"holdGil": 2 * SHORT_LEASE})
    await assert_completed_once(system, interview)
    assert len(analyzer.logged(event="consuming")) == 1


async def test_video_that_kills_every_model_fails_alone_with_its_cause(system, start_analyzer):
    await start_analyzer(memory_limit_mb=200)
    scripts = {
        "worker_crashed": {"crash": "SIGSEGV"},
        "out_of_memory": {"eatMegabytes": 250},
        "too_large": {"resultBytes": MAX_RESULT_BYTES},
    }
    poisoned = {code: await system.api.submit(metadata=s) for code, s in scripts.items()}
    await assert_completed_once(system, await system.api.submit())

    attempts = {}
    for code, interview in poisoned.items():
        [video] = (await system.api.ended(interview))["videos"]
        assert (video["status"], video["error"]["code"]) == ("failed", code)
        events = await events_of(system, interview)
        assert events == ["job.failed", "video.failed", "interview.failed"]
        attempts[code] = video["steps"]["echo"]["attempts"]
    assert attempts == {"worker_crashed": 3, "out_of_memory": 3, "too_large": 1}


async def test_killed_workers_step_and_slot_come_back_before_its_lease_ends(
    start_system, start_analyzer, tmp_path
):
    system = await start_system(lease_seconds=ENDLESS_LEASE)
    api = await system.tenant("small", plan=Plan(concurrency=1))
    analyzer, gate = await start_analyzer(), tmp_path / "gate"
    interrupted = await api.submit(metadata={"waitFor": str(gate)})
    await api.step(interrupted, status="active")
    behind = await api.submit()
    await api.step(behind, waitingReason="tenant_limit")

    analyzer.kill()
    gate.touch()
    await analyzer.ready()
    assert {(await api.ended(each))["status"] for each in (interrupted, behind)} == {"completed"}
    assert await history(api, interrupted) == ["started", "worker_crashed", "started", "completed"]


async def test_frozen_worker_loses_its_step_and_its_late_result_changes_nothing(
    start_system, start_analyzer, tmp_path
):
    system = await start_system(lease_seconds=HEARTBEAT_SECONDS + 1)
    analyzer, gate, began = await start_analyzer(), tmp_path / "gate", tmp_path / "began"
    interview = await system.api.submit(metadata={"touch": str(began), "waitFor": str(gate)})
    await until(began.exists)
    analyzer.send_signal(signal.SIGSTOP)
    gate.touch()

    await (await (await system.worker()).take()).complete({"from": "the second"})
    await system.api.ended(interview)
    analyzer.send_signal(signal.SIGCONT)
    await until(lambda: analyzer.logged(event="step_ended"))
    assert await assert_completed_once(system, interview) == {"from": "the second"}
    assert await history(system.api, interview) == ["started", "worker_crashed", "completed"]


async def test_step_past_its_timeout_is_stopped_and_the_worker_goes_on(
    start_system, start_analyzer
):
    system = await start_system(analyzers={"echo": {"timeoutSeconds": 1, "attempts": 1}})
    analyzer = await start_analyzer()
    [video] = (await system.api.ended(await system.api.submit(metadata={"holdGil": 1000})))[
        "videos"
    ]
    assert video["error"]["code"] == "timeout"
    await until(lambda: analyzer.logged(event="step_ended"))
    await until(analyzer.is_ready)
