import asyncio

from tests.support.api import ok
from tests.support.synthetic import tiny_video
from tests.support.waiting import until
from vivavoce_common.contracts.messages import HEARTBEAT_SECONDS


async def test_plain_worker_added_by_a_setting_completes_an_interview(system, rig):
    rig.start("examples/echo_worker.py")
    interview = await system.api.ended(await system.api.submit())
    assert interview["videos"][0]["results"] == {"echo": {"bytes": len(tiny_video())}}


async def test_crash_is_retried_and_a_cancel_stops_the_model(system, rig, tmp_path):
    rig.start("-m", "tests.support.scripted_analyzer", "echo")
    script = {"crash": "SIGSEGV", "onlyOnce": str(tmp_path / "crashed")}
    [video] = (await system.api.ended(await system.api.submit(metadata=script)))["videos"]
    assert (video["status"], video["steps"]["echo"]["attempts"]) == ("completed", 2)

    endless = await system.api.submit(metadata={"progress": 0.5, "holdGil": 1000})
    await system.api.step(endless, progress=0.5)
    await system.api.act(endless, "cancel")
    await until(lambda: rig.log(outcome="stopped", interviewId=endless["id"]))


async def test_question_and_saved_file_pass_between_the_api_and_the_analyzer(system, rig):
    rig.start("-m", "tests.support.scripted_analyzer", "echo")
    media = ok(await system.api.post("/api/v1/media", content=tiny_video()))
    videos = [{"id": "q1", "mediaId": media["mediaId"], "question": "Why?"}]
    file = {"name": "notes.txt", "text": "notes", "type": "text/plain"}

    interview = await system.api.ended(await system.api.submit(videos, metadata={"save": file}))
    refused = await system.api.submit(metadata={"save": file | {"name": "../notes"}})

    assert interview["videos"][0]["results"]["echo"]["question"] == "Why?"
    stored = await system.api.get(
        f"/api/v1/interviews/{interview['id']}/videos/q1/files/echo/notes.txt"
    )
    assert (stored.text, stored.headers["Content-Type"].partition(";")[0]) == (
        "notes",
        "text/plain",
    )
    error = (await system.api.ended(refused))["videos"][0]["error"]
    assert error["code"] == "file_refused"
    assert "name" in error["message"]


async def test_untimed_stretch_outlasts_the_orchestrators_timeout(start_system, rig, tmp_path):
    system = await start_system(analyzers={"echo": {"timeoutSeconds": 3 * HEARTBEAT_SECONDS}})
    rig.start("-m", "tests.support.scripted_analyzer", "echo")
    interview = await system.api.submit(metadata={"untimedUntil": str(tmp_path / "downloaded")})
    await system.api.step(interview, status="active")

    await asyncio.sleep(5 * HEARTBEAT_SECONDS)  # The length of the download.
    (tmp_path / "downloaded").touch()

    [video] = (await system.api.ended(interview))["videos"]
    assert (video["status"], video["steps"]["echo"]["attempts"]) == ("completed", 1)
