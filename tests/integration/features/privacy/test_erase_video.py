"""Erasing one answer of an interview."""

import secrets
from datetime import timedelta

from starlette.responses import JSONResponse

from tests.support.api import ok, problem, video_bytes
from tests.support.system import ADMIN_KEY
from tests.support.traces import traces
from tests.support.transcripts import found, hits, speech
from tests.support.waiting import until
from vivavoce import AsyncClient
from vivavoce_orchestrator.features.privacy.janitor import Janitor
from vivavoce_orchestrator.infra import clock


async def swept(system, receipt, sweeps=1):
    """The receipt once that many sweeps are done."""
    erasures = system.database().erasures

    async def done():
        # Each look runs the janitor, which may not yet have seen the sweep that this one has.
        if erasures.find_one({"_id": receipt["id"], "sweeps": {"$gte": sweeps}}):
            return True
        if sweeps > 1:
            await Janitor(system.ctx).run_once(clock.now() + timedelta(days=1))
        return False

    await until(done)
    return ok(await system.api.get(f"/api/v1/erasures/{receipt['id']}"))


async def report(api):
    job = ok(await api.post("/api/v1/reports", json={"format": "json"}))
    await api.job(job["id"], status="completed")
    return ok(await api.get(f"/api/v1/reports/{job['id']}"))["url"]


async def test_nothing_of_the_answer_stays_and_the_other_is_untouched(start_system, web, tmp_path):
    marker = f"marker{secrets.token_hex(8)}"
    quoting = {"message": {"role": "assistant", "content": marker}, "finish_reason": "stop"}
    web.serve("/chat/completions", JSONResponse({"model": "m", "choices": [quoting]}))
    system = await start_system(prompt_url=web.url, prompt_model="m")
    api, worker = system.api, await system.worker("speech")
    recording = video_bytes() + marker.encode()
    doomed = {"id": marker, "question": marker, "mediaId": await api.upload(recording)}
    interview = await api.submit([doomed, {"mediaId": await api.upload()}], analyses=["speech"])
    path = f"/api/v1/interviews/{interview['id']}"
    video = f"{path}/videos/{marker}"
    for _ in range(2):
        step = await worker.take()
        said = f"I said {marker}" if step.body["question"] else "kept"
        ok(await step.save_file("note", said.encode()))
        await step.complete(speech(said))
    await api.ended(interview)

    correction = {"corrections": [{"start": 0, "end": 0.5, "text": marker}], "by": marker}
    ok(await api.patch(f"{video}/transcript", json=correction))
    ok(await api.put(video, json={"mediaId": await api.upload(recording)}))
    await (await worker.take()).fail(message=marker)
    before = await api.ended(interview)
    prompt = ok(
        await api.post("/api/v1/prompts", json={"prompt": "?", "interviewId": before["id"]})
    )
    await api.job(prompt["id"], status="completed")
    earlier_report = await report(api)
    await found(api, marker)

    reply = await api.delete(video)
    receipt, after = ok(reply), await api.read(interview)
    assert (reply.status_code, receipt["cause"]) == (202, "video")
    assert (after["status"], after["videos"]) == ("completed", before["videos"][1:])
    assert (after["summary"]["videos"], after["summary"]["words"]) == (1, 1)
    problem(await api.get(f"{video}/captions.vtt"), 404, "not_found")
    assert await hits(api, marker) == []

    counts = (await swept(system, receipt))["counts"]
    assert {"videos": 1, "media": 2, "results": 1, "reports": 1}.items() <= counts.items()
    assert traces(marker, system.database(), tmp_path / "media") == set()
    assert not (await api.get(earlier_report)).is_success
    assert (await api.get(f"{path}/videos/2/files/speech/note")).text == "kept"
    assert len(await hits(api, "kept")) == 1
    told = ok(await api.get("/api/v1/events"))["items"]
    assert [e["data"]["videoId"] for e in told if "videoId" in e["data"]] == ["2"]
    assert (told[-1]["type"], told[-1]["data"]) == ("video.erased", {"erasureId": receipt["id"]})
    async with AsyncClient(system.url, ADMIN_KEY) as client:
        assert (await client.erase_video(interview["id"], marker)).id == receipt["id"]


async def test_late_result_is_dropped_and_later_sweeps_spare_a_new_answer_of_that_id(system):
    api, worker = system.api, await system.worker(prefetch=2)
    interview = await api.submit(open=True)
    video = f"/api/v1/interviews/{interview['id']}/videos/1"
    late = await worker.take()
    receipt = ok(await api.delete(video))
    assert ok(await late.heartbeat())["stop"]

    ok(await api.put(video, json={"mediaId": await api.upload()}))
    await late.complete({"from": "the erased one"})
    await (await worker.take()).complete({"from": "the new one"})
    await api.act(interview, "close")
    ended, later_report = await api.ended(interview), await report(api)
    assert ended["videos"][0]["results"] == {"echo": {"from": "the new one"}}

    await swept(system, receipt, sweeps=3)
    assert await api.read(interview) == ended
    assert (await api.get(later_report)).is_success
    assert any(event.data.get("videoId") == "1" for event in await system.events())
    assert ok(await api.delete(video))["id"] != receipt["id"]


async def test_status_follows_the_answers_that_are_left(system):
    api, worker = system.api, await system.worker()
    uploads = [{"mediaId": await api.upload(content)} for content in (None, b"", None)]
    interview = await api.submit(uploads)
    path = f"/api/v1/interviews/{interview['id']}/videos"
    await (await worker.take()).complete()
    ok(await api.delete(f"{path}/3"))
    assert (await api.ended(interview))["status"] == "partial"
    ok(await api.delete(f"{path}/2"))
    assert (await api.read(interview))["status"] == "completed"
    problem(await api.delete(f"{path}/4"), 404, "not_found")

    ok(await api.patch("/api/v1/tenants/default", json={"policy": {"legalHold": True}}))
    problem(await api.delete(f"{path}/1"), 409, "legal_hold")
    assert len((await api.read(interview))["videos"]) == 1
