"""What is deleted as time passes, and what never is."""

import asyncio
from datetime import timedelta

import pytest

from tests.support.api import ok, problem
from tests.support.waiting import until
from vivavoce_orchestrator.core.interviews.rules.media import Media
from vivavoce_orchestrator.core.jobs.rules.job import Line, State, new_job
from vivavoce_orchestrator.core.tenants.rules.tenants import Policy
from vivavoce_orchestrator.features.privacy.erase import erase_expired
from vivavoce_orchestrator.features.privacy.janitor import Janitor
from vivavoce_orchestrator.features.privacy.rules.retention import cutoffs
from vivavoce_orchestrator.features.privacy.store.retention import Retention
from vivavoce_orchestrator.infra import clock

RETENTION_JOBS = {"line": "cleanup/default/"}


@pytest.fixture
def days_later(system):
    """Runs the janitors of two replicas at that time. Gives the counts of each job they made."""
    jobs = system.database().jobs

    async def run(days):
        now = clock.now() + timedelta(days=days)
        await asyncio.gather(*(Janitor(system.ctx).run_once(now) for _ in range(2)))
        made = [job["_id"] for job in jobs.find({**RETENTION_JOBS, "created_at": now})]
        return [(await system.api.job(job_id, status="completed"))["result"] for job_id in made]

    return run


def stored(tmp_path):
    return {path.name for path in (tmp_path / "media" / "default").iterdir()}


async def test_media_go_first_and_then_results_but_never_an_unfinished_interview(
    system, days_later, tmp_path
):
    api = system.api
    ok(await api.patch("/api/v1/tenants/default", json={"policy": {"mediaRetentionDays": 10}}))
    (await system.worker()).answer_all({"said": "hello"})
    ended = await api.ended(await api.submit(2))
    waiting = await api.submit(analyses=["other"])
    kept = {waiting["videos"][0]["mediaId"]}
    link = ok(await api.post(f"/api/v1/interviews/{ended['id']}/review-link"))["url"]

    assert await days_later(0.5) == []
    await days_later(9)
    assert len(stored(tmp_path)) == 3
    assert "<video" in (await api.get(link)).text

    assert await days_later(11) == [{"media": 2}]
    assert stored(tmp_path) == kept
    assert (await api.read(ended))["videos"] == ended["videos"]
    assert "<video" not in (await api.get(link)).text
    assert await days_later(12) == []

    [counts] = await days_later(366)
    assert counts["interviews"] == 1
    problem(await api.get(f"/api/v1/interviews/{ended['id']}"), 404, "not_found")
    [receipt] = ok(await api.get("/api/v1/erasures"))["items"]
    assert (receipt["cause"], receipt["counts"]["results"]) == ("retention", 2)
    await until(lambda: not system.database().jobs.find_one({"interview_id": ended["id"]}))
    assert (await api.read(waiting))["status"] == "processing"
    assert stored(tmp_path) == kept


async def test_unused_uploads_old_jobs_and_old_events_go_and_the_feed_counts_on(
    system, days_later, tmp_path
):
    api, store, now = system.api, system.ctx.store, clock.now()
    ok(await api.patch("/api/v1/tenants/default", json={"policy": {"mediaRetentionDays": 99}}))
    (await system.worker()).answer_all()
    ended = await api.ended(await api.submit())
    await api.upload()
    await store.media.insert(Media(id="med_cut", tenant_id="default", created_at=now))
    line = Line("email", "default")
    old = new_job("job_old", line, {}, now).but(state=State.FAILED, finished_at=now)
    later = new_job("job_later", line, {}, now, start_at=now + timedelta(days=99))
    await store.jobs.insert_each([old, later])
    await until(lambda: system.database().events.count_documents({}) == 2)

    assert await days_later(1) == []
    assert await days_later(2) == [{"uploads": 2}]
    assert stored(tmp_path) == {ended["videos"][0]["mediaId"]}

    [counts] = await days_later(31)
    assert counts["events"] == 1
    assert list(await store.jobs.get_many([old.id, later.id])) == [later.id]
    assert await api.read(ended) == ended
    await api.ended(await api.submit())
    await until(lambda: system.database().events.count_documents({}) == 3)
    assert [event.number for event in await system.events()] == [2, 3, 4]


async def test_legal_hold_stops_every_deletion_until_it_is_lifted(system, days_later, tmp_path):
    api = system.api
    (await system.worker()).answer_all()
    ended = await api.ended(await api.submit())
    path, retake = f"/api/v1/interviews/{ended['id']}", {"mediaId": await api.upload()}
    ok(await api.patch("/api/v1/tenants/default", json={"policy": {"legalHold": True}}))

    problem(await api.delete(path), 409, "legal_hold")
    problem(await api.delete("/api/v1/candidates/c-1"), 409, "legal_hold")
    problem(await api.put(f"{path}/videos/1", json=retake), 409, "legal_hold")
    assert await days_later(999) == []
    assert (await api.read(ended), len(stored(tmp_path))) == (ended, 2)

    ok(await api.patch("/api/v1/tenants/default", json={"policy": {"legalHold": False}}))
    await days_later(999)
    await until(lambda: not stored(tmp_path))


async def test_retake_that_races_retention_wins(system):
    worker = await system.worker()
    interview = await system.api.submit()
    await (await worker.take()).complete()
    await system.api.ended(interview)
    by = clock.now()
    expired = await system.ctx.store[Retention].interviews("default", by)
    assert expired == [interview["id"]]

    retake = {"mediaId": await system.api.upload()}
    ok(await system.api.put(f"/api/v1/interviews/{interview['id']}/videos/1", json=retake))
    await erase_expired(system.ctx, "job_1", "default", expired, by, clock.now())
    await until(lambda: system.database().erasures.find_one({"sweeps": 1}))
    step = await worker.take()
    assert (await step.get_video()).is_success
    await step.complete()
    assert (await system.api.ended(interview))["videos"][0]["revision"] == 2


async def test_failed_retake_has_its_time_after_the_answers_recording_is_gone(
    system, days_later, tmp_path
):
    api = system.api
    (await system.worker()).answer_all()
    ended = await api.ended(await api.submit())
    days = Policy().media_retention_days + 1
    await days_later(days)
    await until(lambda: not stored(tmp_path))

    retake = {"mediaId": await api.upload(b"no recording")}
    ok(await api.put(f"/api/v1/interviews/{ended['id']}/videos/1", json=retake))
    await api.ended(ended)
    by = clock.now()
    assert await system.ctx.store[Retention].interviews_with_media("default", by) == [ended["id"]]
    await days_later(days + 1)
    await until(lambda: not stored(tmp_path))
    assert await system.ctx.store[Retention].interviews_with_media("default", by) == []


async def test_looking_for_what_is_due_reads_nothing_that_is_not(system):
    (await system.worker()).answer_all()
    for _ in range(3):
        await system.api.ended(await system.api.submit())
    database, due = system.database(), cutoffs(Policy(), 30, clock.now())
    database.command("profile", 2)
    assert not await system.ctx.store[Retention].anything_due("default", due)
    database.command("profile", 0)
    ours = [{f"command.filter.{field}": {"$exists": True}} for field in ("finished_at", "claimed")]
    queries = database.system.profile.find({"command.filter.tenant_id": "default", "$or": ours})
    read = {(query["command"]["find"], query["docsExamined"]) for query in queries}
    assert read == {("interviews", 0), ("jobs", 0), ("media", 0)}
