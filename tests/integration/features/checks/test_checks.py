"""The recording check's routes, with workers that the test drives."""

import asyncio

import pytest

from tests.support.api import ok, problem, video_bytes
from tests.support.tus import link_path
from tests.support.waiting import until
from vivavoce_orchestrator.features.checks.actions import CheckSweeper
from vivavoce_orchestrator.features.checks.rules import LIFETIME
from vivavoce_orchestrator.infra import clock

CHECKS = "/api/v1/checks"


@pytest.fixture
async def workers(system):
    return await system.worker("face-check"), await system.worker("speech-check")


def kept(system, tmp_path):
    database = system.database()
    records = [name for name in ("checks", "media", "jobs") if database[name].find_one()]
    return records + [path.name for path in tmp_path.glob("media/*/*")]


async def test_problems_come_with_advice_and_nothing_is_kept(system, workers, tmp_path):
    face, speech = workers
    speech.answer_all({"codes": ["no_speech"]})
    form, turkish = {"file": video_bytes()}, {"Accept-Language": "tr-TR,en;q=0.5"}
    checking = asyncio.create_task(system.api.post(CHECKS, files=form, headers=turkish))
    step = await face.take()
    assert (await step.get_video()).content == video_bytes()
    await step.complete({"codes": ["rotated", "dark"]})

    reply = ok(await checking)
    assert (reply["usable"], [p["code"] for p in reply["problems"]]) == (
        False,
        ["no_speech", "dark"],
    )
    assert "karanlık" in reply["problems"][1]["advice"]
    assert kept(system, tmp_path) == []
    assert await system.events() == []


async def test_link_takes_a_few_checks_from_any_page_with_no_key(system, workers):
    for worker in workers:
        worker.answer_all({"codes": ["low_frame_rate"]})
    interview = await system.api.submit([], open=True)
    url, page = (
        ok(await system.api.post(link_path(interview), json={}))["checkUrl"],
        await system.client(),
    )

    assert (await page.options(url)).headers["Access-Control-Allow-Origin"] == "*"
    reply = await page.post(url, content=video_bytes())
    assert (ok(reply)["usable"], reply.headers["Access-Control-Allow-Origin"]) == (True, "*")
    for _ in range(9):
        assert ok(await page.post(url, content=b"<html>"))["problems"][0]["code"] == "not_media"
    problem(await page.post(url, content=video_bytes()), 429, "too_many_checks")


async def test_check_is_refused_rather_than_half_made(system, tmp_path):
    face = await system.worker("face-check")
    reply = await system.api.post(CHECKS, content=video_bytes())
    assert "No speech analyzer" in problem(reply, 503, "check_unavailable")

    (await system.worker("speech-check")).answer_all({"codes": []})
    checking = asyncio.create_task(system.api.post(CHECKS, content=video_bytes()))
    await (await face.take()).fail()
    problem(await checking, 503, "check_unavailable")
    assert kept(system, tmp_path) == []
    assert ok(await system.api.get("/api/v1/queue/health"))["status"] == "healthy"


async def test_check_that_outlives_its_request_is_swept(system, workers, tmp_path):
    checking = asyncio.create_task(system.api.post(CHECKS, content=video_bytes()))
    await workers[0].take()
    await CheckSweeper(system.ctx).run_once(clock.now())
    assert kept(system, tmp_path)
    await CheckSweeper(system.ctx).run_once(clock.now() + LIFETIME)
    assert kept(system, tmp_path) == []
    problem(await checking, 503, "check_unavailable")


async def test_erasure_takes_a_check_in_progress(system, workers, tmp_path):
    interview = await system.api.submit([], open=True)
    url = ok(await system.api.post(link_path(interview), json={}))["checkUrl"]
    checking = asyncio.create_task(system.api.post(url, content=video_bytes()))
    await workers[0].take()
    ok(await system.api.delete(f"/api/v1/interviews/{interview['id']}"))
    assert not (await checking).is_success
    await until(lambda: not list(tmp_path.glob("media/*/*")))
