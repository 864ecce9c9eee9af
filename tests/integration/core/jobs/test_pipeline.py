"""An interview's way from its submission to its summary."""

from tests.support.api import ok, problem, video_bytes
from tests.support.system import QUICK_RETRIES
from tests.support.waiting import until

SPEECH = {"measurable": True, "durationSeconds": 10, "speakingSeconds": 8, "wordsPerMinute": 120}
FACE = {"measurable": True, "durationSeconds": 10, "faceVisibleRatio": 0.5}


async def test_video_is_fetched_once_and_reaches_each_analyzer(system, web):
    url = web.serve("/a.mp4", video_bytes())
    interview = await system.api.submit(
        [{"id": "q1", "videoUrl": url + "?signature=s3cret", "question": "Why?"}],
        analyses=["face", "speech"],
        language="tr-TR",
        metadata={"stage": 2},
    )
    assert interview["status"] == "processing"
    assert list(interview["videos"][0]["steps"]) == ["fetch", "face", "speech"]

    for analyzer, result in (("face", FACE), ("speech", SPEECH)):
        step = await (await system.worker(analyzer)).take()
        assert step.body["metadata"] == {"stage": 2}
        assert step.body["options"] == {"language": "tr", "expressions": False}
        assert f"/callback/{analyzer}-analysis?token=" in step.body["callbackUrl"]
        assert (await step.get_video()).content == video_bytes()
        assert ok(await step.complete(result)) == {"ok": True}

    ended = await system.api.ended(interview)
    assert (ended["status"], ended["progress"]) == ("completed", 1)
    assert ended["version"] > interview["version"]
    assert ended["videos"][0]["results"] == {"face": FACE, "speech": SPEECH}
    assert ended["videos"][0]["videoUrl"] == url
    summary = {"videos": 1, "completedVideos": 1, "wordsPerMinute": 120, "faceVisibleRatio": 0.5}
    assert summary.items() <= ended["summary"].items()
    assert len(web.seen) == 1


async def test_each_ending_raises_one_event_with_the_interviews_version(system):
    (await system.worker()).answer_all()
    ended = await system.api.ended(await system.api.submit(2))

    async def all_three():
        return len(events := await system.events()) == 3 and events

    events = await until(all_three)
    assert [event.type for event in events] == [*["video.completed"] * 2, "interview.completed"]
    assert events[-1].data["version"] == ended["version"]


async def test_step_waits_for_what_it_needs_and_is_given_its_result(start_system):
    system = await start_system(analyzers={"echo": {}, "later": {"needs": ["echo"]}})
    interview = await system.api.submit(analyses=["later"])
    await system.api.step(interview, "later", status="waiting", waitingReason="needs_step")

    await (await (await system.worker("echo")).take()).complete({"heard": "hello"})
    later = await (await system.worker("later")).take()
    assert later.body["inputs"] == {"echo": {"heard": "hello"}}
    await later.complete()
    assert (await system.api.ended(interview))["status"] == "completed"


async def test_one_video_route_shows_the_same_interview(start_system, web):
    system = await start_system(analyzers={"face": QUICK_RETRIES})
    body = {"videoUrl": web.serve("/a.mp4", video_bytes())}
    started = await system.api.post("/analysis/start", json=body)
    assert (started.status_code, started.json()["status"]) == (202, "processing")
    job_id = started.json()["jobId"]
    path = f"/analysis/result/{job_id}"
    assert ok(await system.api.get(path)) == {
        "jobId": job_id,
        "status": "processing",
        "progress": 0,
    }

    await (await (await system.worker("speech")).take()).complete(SPEECH)
    await (await (await system.worker("face")).take()).fail()
    ended = await system.api.ended({"id": job_id})
    assert ended["status"] == "partial"
    expected = {"jobId": job_id, "status": "completed", "result": ended["videos"][0]}
    assert ok(await system.api.get(path)) == expected


async def test_one_video_route_gives_the_error_of_a_failed_video(system, web):
    job_id = ok(await system.api.post("/analysis/start", json={"videoUrl": web.url}))["jobId"]
    reply = ok(await system.api.get(f"/analysis/result/{job_id}?wait=60"))
    assert (reply["status"], reply["error"]["code"]) == ("failed", "download_failed")


async def test_captions_follow_the_transcript(system):
    interview = await system.api.submit(analyses=["speech"])
    path = f"/api/v1/interviews/{interview['id']}/videos/1/captions"
    problem(await system.api.get(f"{path}.vtt"), 404, "not_found")

    word = {"text": "Merhaba", "start": 1, "end": 2, "confidence": 1}
    speech = SPEECH | {"text": "Merhaba", "words": [word], "segments": [word]}
    await (await (await system.worker("speech")).take()).complete(speech)
    vtt, srt = [await system.api.get(f"{path}.{extension}") for extension in ("vtt", "srt")]
    assert vtt.text.startswith("WEBVTT")
    assert "00:00:01,000 -->" in srt.text
    assert "Merhaba" in vtt.text


async def test_list_filters_and_pages_without_results(system):
    (await system.worker()).answer_all()
    ended = [await system.api.ended(await system.api.submit(externalId=f"e{n}")) for n in range(3)]
    await system.api.submit(candidateId="c-2", analyses=["other"])

    async def ids(**query):
        page = ok(await system.api.get("/api/v1/interviews", params=query))
        assert all("results" not in item["videos"][0] for item in page["items"])
        return [item["id"] for item in page["items"]], page["nextCursor"]

    newest_first = [interview["id"] for interview in reversed(ended)]
    first, cursor = await ids(candidateId="c-1", limit=2)
    assert (first, await ids(candidateId="c-1", cursor=cursor)) == (
        newest_first[:2],
        (newest_first[2:], None),
    )
    assert await ids(externalId="e1") == ([ended[1]["id"]], None)
    assert await ids(status="completed", createdAfter=ended[1]["createdAt"]) == (
        [ended[2]["id"]],
        None,
    )
    assert "cursor" in problem(
        await system.api.get("/api/v1/interviews?cursor=x"), 422, "invalid_request"
    )
