"""Analysing stored recordings again."""

import asyncio
from datetime import timedelta

import pytest

from tests.support.api import ok, problem, video_bytes
from tests.support.commands import vivavoce
from tests.support.system import ADMIN_KEY, QUICK_RETRIES
from tests.support.transcripts import found, hits, interview_saying, speech
from tests.support.waiting import until
from vivavoce_orchestrator.features.privacy.janitor import Janitor
from vivavoce_orchestrator.infra import clock


async def analyze(api, interview, headers=None, **body):
    path = f"/api/v1/interviews/{interview['id']}/analyze"
    return await api.post(path, json=body, headers=headers)


async def set_policy(api, **policy):
    ok(await api.patch("/api/v1/tenants/default", json={"policy": policy}))


@pytest.fixture
async def chained(start_system):
    """A completed interview whose step `later` needs `echo`, and a worker for each."""
    system = await start_system(analyzers={"echo": QUICK_RETRIES, "later": {"needs": ["echo"]}})
    echo, later = await system.worker("echo"), await system.worker("later")
    interview = await system.api.submit(analyses=["later"])
    for worker in (echo, later):
        await (await worker.take()).complete({"run": 1})
    return system.api, await system.api.ended(interview), echo, later


async def test_earlier_transcript_stays_until_the_new_one_lands_and_search_follows(system):
    api, worker = system.api, await system.worker("speech")
    first = await interview_saying(api, worker, "mare ha bar")
    await found(api, "mare")
    ok(await api.patch("/api/v1/tenants/default", json={"vocabulary": ["Acme"]}))

    request = {"headers": {"Idempotency-Key": "k"}, "language": "TR", "vocabulary": ["Kafka"]}
    for _ in range(2):
        reply = await analyze(api, first, **request)
        assert (reply.status_code, reply.json()["status"]) == (202, "processing")
        assert reply.json()["videos"][0]["results"] == first["videos"][0]["results"]
    problem(await analyze(api, first, request["headers"]), 409, "idempotency_conflict")
    assert len(await hits(api, "mare")) == 1

    step = await worker.take()
    options = {"language": "tr", "vocabulary": ["Kafka", "Acme"], "expressions": False}
    assert (step.body["options"], (await step.get_video()).content) == (options, video_bytes())
    await step.complete(speech("merhaba"))
    second = await api.ended(first)
    [video] = second["videos"]
    assert (video["revision"], video["results"]["speech"]["text"]) == (1, "merhaba")
    assert (second["language"], second["summary"]["words"]) == ("tr", 1)
    await found(api, "merhaba")
    assert await hits(api, "mare") == []

    events = [event.type for event in await system.events()]
    assert events[:3] == ["video.completed", "interview.completed", "video.completed"]
    audit = ok(await api.get("/api/v1/audit", params={"action": "interview.reanalyzed"}))
    assert [entry["subject"] for entry in audit["items"]] == [first["id"]]


async def test_failure_keeps_every_result_and_a_retry_runs_what_needs_it_too(chained):
    api, first, echo, later = chained
    ok(await analyze(api, first, analyses=["echo"]))
    await (await echo.take()).fail("unsupported_language")
    [video] = (await api.ended(first))["videos"]
    assert (video["status"], video["error"], later.unread) == ("completed", None, 0)
    assert video["results"] == first["videos"][0]["results"]
    assert video["reanalysisError"]["code"] == "unsupported_language"

    ok(await analyze(api, first, analyses=["later"]))
    step = await later.take()
    assert step.body["inputs"] == {"echo": {"run": 1}}
    await step.complete({"run": 2})
    await api.ended(first)

    await api.act(first, "retry")
    await (await echo.take()).complete({"run": 3})
    step = await later.take()
    await step.complete(step.body["inputs"]["echo"])
    [video] = (await api.ended(first))["videos"]
    assert video["results"] == {"echo": {"run": 3}, "later": {"run": 3}}
    assert video["reanalysisError"] is None


async def test_second_request_stops_the_worker_of_the_first(chained):
    api, first, echo, later = chained
    later.answer_all()
    ok(await analyze(api, first, language="de"))
    outdated = await echo.take()
    ok(await analyze(api, first, language="tr"))
    assert ok(await outdated.heartbeat())["stop"]
    await outdated.complete({"language": "de"})
    step = await echo.take()
    await step.complete(step.body["options"])
    assert (await api.ended(first))["videos"][0]["results"]["echo"]["language"] == "tr"


async def test_analyzer_is_added_to_one_video_or_to_all_and_runs_nothing_else(system):
    api, other = system.api, await system.worker("other")
    (await system.worker()).answer_all({"run": 1})
    first = await api.ended(await api.submit(2))
    other.answer_all({"added": True})

    ok(await analyze(api, first, analyses=["other"], videoIds=["2"], language="tr"))
    one = await api.ended(first)
    assert (one["videos"][0], one["analyses"]) == (first["videos"][0], ["echo"])
    assert one["videos"][1]["results"] == {"echo": {"run": 1}, "other": {"added": True}}
    assert one["videos"][1]["steps"]["echo"] == first["videos"][1]["steps"]["echo"]

    ok(await analyze(api, first, analyses=["other"]))
    both = await api.ended(first)
    assert (both["status"], both["analyses"]) == ("completed", ["echo", "other"])
    assert [list(video["results"]) for video in both["videos"]] == [["echo", "other"]] * 2


async def test_refusals_name_their_cause_and_change_nothing(system):
    api = system.api
    (await system.worker()).answer_all()
    uploads = [{"mediaId": await api.upload()}, {"mediaId": await api.upload(b"")}]
    ended = await api.ended(await api.submit(uploads))

    problem(await analyze(api, ended, analyses=["nose"]), 422, "unknown_analysis")
    assert "'q9'" in problem(await analyze(api, ended, videoIds=["q9"]), 422, "invalid_request")
    assert "'2'" in problem(await analyze(api, ended, videoIds=["1", "2"]), 409, "media_missing")
    await set_policy(api, allowExpressions=False, legalHold=True)
    problem(await analyze(api, ended), 409, "legal_hold")
    await set_policy(api, legalHold=False)
    problem(await analyze(api, ended, expressions=True), 403, "expressions_not_allowed")
    assert await api.read(ended) == ended

    await Janitor(system.ctx).run_once(clock.now() + timedelta(days=31))
    await until(lambda: not system.database().media.find_one())
    problem(await analyze(api, ended), 409, "media_missing")


async def test_command_goes_on_past_a_refusal_and_says_what_failed(system):
    api, worker = system.api, await system.worker()
    interview = await api.submit()
    await (await worker.take()).complete()
    await api.ended(interview)

    arguments = ("reanalyze", "int_none", interview["id"], "--vocabulary", "Kafka, Redis")
    run = asyncio.create_task(
        asyncio.to_thread(vivavoce, *arguments, url=system.url, api_key=ADMIN_KEY)
    )
    step = await worker.take()
    assert step.body["options"]["vocabulary"] == ["Kafka", "Redis"]
    await step.fail(message="No model.")
    done = await run
    assert (done.returncode, done.stdout) == (1, f"{interview['id']}: completed\n")
    assert "int_none: There is no such interview" in done.stderr
    assert "1 keeps an earlier result: No model." in done.stderr
