"""Saved counts of old jobs never change an answer."""

from collections import Counter
from datetime import timedelta

import pytest

from tests.support.operations import do, finished_job, see
from tests.support.profiler import collection_scans, disk_spills
from vivavoce_orchestrator.core.jobs.rules.job import Line, new_job
from vivavoce_orchestrator.features.operations.store import overview
from vivavoce_orchestrator.features.operations.store.overview import Overview
from vivavoce_orchestrator.infra import clock

OLD_JOBS = 90
STATES = ("waiting", "completed", "failed")


@pytest.fixture
async def tallied(start_system, monkeypatch):
    """A replica with no monitor at work, whose old jobs are in nine tallies."""
    monkeypatch.setattr("vivavoce_orchestrator.features.operations.monitor.Monitor.run_once", _rest)
    monkeypatch.setattr(overview, "TALLY_JOBS", 10)
    monkeypatch.setattr(overview, "DEEP_JOBS", 5)
    monkeypatch.setattr("vivavoce_orchestrator.core.jobs.store.tallies.BLOCK_TALLIES", 4)
    system, now = await start_system(), clock.now()
    await system.ctx.store.jobs.insert_each(
        [
            finished_job(
                now - timedelta(hours=1 + n // 2),  # Pairs share a finishing time.
                ("echo", "other")[n % 2],
                code="timeout" if n % 3 == 0 else None,
                interview_id=f"int_{n % 7}",
            )
            for n in range(OLD_JOBS)
        ]
    )
    await count_up(system, now)
    assert system.database().tallies.count_documents({"counted_at": {"$ne": None}}) == 9
    return system


async def _rest(self, now):
    return 3600


async def count_up(system, now):
    while not await system.ctx.store[Overview].tally(now):
        pass


async def miscounted(system):
    stats = await see(system.api, "stats")
    shown = {(row["queue"], state): row[state] for row in stats["queues"] for state in STATES}
    listed = system.database().jobs.find({"hidden": False, "state": {"$in": STATES}})
    return +Counter(shown) != Counter((job["queue"], job["state"]) for job in listed)


async def test_every_replica_counts_exactly_just_after_a_change_to_old_jobs(tallied, start_system):
    other, jobs = await start_system(), tallied.ctx.store.jobs
    await do(tallied.api, "stop")
    changes = [
        lambda: jobs.insert_each([finished_job(clock.now())]),
        lambda: jobs.delete_of(["int_3"]),
        lambda: do(tallied.api, "retry-failed", queue="echo"),
        lambda: jobs.insert(new_job("job_1", Line("other", "default"), {}, clock.now())),
        lambda: do(tallied.api, "clear", queue="other"),
    ]
    for change in changes:
        before = await see(other.api, "stats")
        await change()
        assert await see(other.api, "stats") != before
        assert not await miscounted(other)
        await count_up(tallied, clock.now())
        assert not await miscounted(other)


async def test_a_count_that_a_change_overtakes_is_not_kept(tallied, monkeypatch):
    tallies, jobs = tallied.ctx.store[Overview]._tallies, tallied.ctx.store.jobs
    fill = tallies.fill

    async def erase_and_then_fill(*counted):
        await jobs.delete_of(["int_2"])
        await fill(*counted)

    await jobs.delete_of(["int_1"])
    monkeypatch.setattr(tallies, "fill", erase_and_then_fill)
    await count_up(tallied, clock.now())
    assert not await miscounted(tallied)


async def test_a_tally_that_a_crash_left_wrong_is_mended(tallied):
    tallied.database().jobs.delete_many({"interview_id": "int_4"})
    assert await miscounted(tallied)
    for _ in range(9):
        await count_up(tallied, clock.now() + overview.RECOUNT_AFTER)
    assert not await miscounted(tallied)


async def test_no_operation_reads_every_job(tallied):
    api = await tallied.tenant("default", "operator")
    await api.submit()
    with collection_scans(tallied.database()) as scans:
        for what in ("stats", "health", "jobs", "dead-letters", "history", "demand"):
            await see(api, what)
        await see(api, "jobs", q="c-1")
        await do(api, "retry-failed", queue="other")
        await do(api, "clear", dropWaiting=True)
        await count_up(tallied, clock.now())
    assert scans == []


async def test_no_count_writes_a_temporary_table(tallied):
    store, line = tallied.ctx.store, Line("other", "default")
    await store.jobs.insert_each([new_job(f"job_{n}", line, {}, clock.now()) for n in range(9)])
    with disk_spills(tallied.database()) as spills:
        for what in ("stats", "health", "dead-letters", "demand"):
            await see(tallied.api, what)
        await see(tallied.api, "history", minutes=1440)
        await store.jobs.backlogs()
    assert spills == []
