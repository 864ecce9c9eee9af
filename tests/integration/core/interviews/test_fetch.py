"""Downloads, against a server of the test's own on loopback."""

import asyncio

from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from tests.support.api import video_bytes
from tests.support.web import web_server


async def fetched(system, *videos):
    """The videos of an interview, once it has ended."""
    (await system.worker()).answer_all()
    videos = [video if isinstance(video, dict) else {"videoUrl": video} for video in videos]
    return (await system.api.ended(await system.api.submit(videos)))["videos"]


def outcome(video):
    return video["status"], (video["error"] or {}).get("code"), video["steps"]["fetch"]["attempts"]


async def test_bad_video_fails_at_once_with_its_cause_and_the_others_complete(system, web):
    expired = Response("<Error><Message>Request has expired</Message></Error>", 403)
    cases = [
        (web.url + "/missing", "download_failed", "404"),
        (web.serve("/page", HTMLResponse("<!DOCTYPE html><p>Sign in")), "not_media", "web page"),
        (web.serve("/empty", b""), "not_media", "empty"),
        (web.serve("/list", b"#EXTM3U\nfile:///etc/passwd"), "not_media", "not a video"),
        (web.serve("/signed", expired) + "?X-Amz-Signature=s3cret", "url_expired", "fresh address"),
        (web.serve("/loop", RedirectResponse("/loop")), "download_failed", "redirects more than"),
        ({"mediaId": await system.api.upload(b"")}, "not_media", "empty"),
        ({"mediaId": await system.api.upload(b"%PDF-1.7")}, "not_media", "not a video"),
    ]
    *bad, good = await fetched(system, *(case[0] for case in cases), web.serve("/a", video_bytes()))
    assert good["status"] == "completed"
    for video, (_, code, words) in zip(bad, cases, strict=True):
        assert outcome(video) == ("failed", code, 1)
        assert words in video["error"]["message"]
        assert video["steps"]["echo"]["status"] == "cancelled"
    assert "s3cret" not in str(bad)


async def test_server_errors_and_cut_connections_are_retried(system, web):
    async def half():
        yield video_bytes()[:600]
        raise ConnectionAbortedError

    cut = StreamingResponse(half(), headers={"Content-Length": str(len(video_bytes()))})
    replies = iter([Response(status_code=503), cut, video_bytes()])
    interview = await system.api.submit([{"videoUrl": web.serve("/a", lambda _: next(replies))}])
    step = await (await system.worker()).take()
    assert (await step.get_video()).content == video_bytes()
    await system.api.step(interview, "fetch", status="completed", attempts=3, error=None)


async def test_address_arrives_unchanged_in_meaning_through_redirects(system, web):
    query = "?X-Amz-Credential=AK%2F2027%2Fs3&sig=a%2Bb%3D&name=a+b&empty="
    web.serve("/çağrı kaydı.mp4", RedirectResponse("/100%25%20İ" + query))
    web.serve("/100% İ", video_bytes())
    [video] = await fetched(system, f"{web.url}/çağrı kaydı.mp4{query}")
    assert video["status"] == "completed"
    assert [seen.target for seen in web.seen] == [
        "/%C3%A7a%C4%9Fr%C4%B1%20kayd%C4%B1.mp4" + query,
        "/100%25%20%C4%B0" + query,
    ]


async def test_download_stops_at_the_size_and_time_caps(start_system, web):
    async def endless(chunk, pause):
        yield video_bytes()
        while True:
            yield chunk
            await asyncio.sleep(pause)

    system = await start_system(
        max_media_bytes=500_000, queues={"fetch": {"timeoutSeconds": 5, "attempts": 1}}
    )
    videos = await fetched(
        system,
        web.serve("/announced", bytes(500_001)),
        web.serve("/unannounced", StreamingResponse(endless(bytes(200_000), 0.01))),
        web.serve("/dripping", StreamingResponse(endless(b"0", 0.2))),
    )
    assert [video["error"]["code"] for video in videos] == ["too_large", "too_large", "timeout"]


async def test_private_address_is_refused_on_every_hop(start_system, web):
    system = await start_system(outbound_allow="localhost")
    async with web_server() as private:
        target = private.serve("/a", video_bytes())
        by_name = web.serve("/go", RedirectResponse(target)).replace("127.0.0.1", "localhost")
        for video in await fetched(system, target, by_name):
            assert outcome(video) == ("failed", "address_not_allowed", 1)
            assert "VIVAVOCE_OUTBOUND_ALLOW" in video["error"]["message"]
        assert (len(web.seen), len(private.seen)) == (1, 0)


async def test_analyzer_can_ask_for_a_range_until_its_step_ends(system):
    await system.api.submit()
    step = await (await system.worker()).take()
    anyone, url = await system.client(), step.body["videoUrl"]
    for header, expected in (("10-19", video_bytes()[10:20]), ("-5", video_bytes()[-5:])):
        reply = await anyone.get(url, headers={"Range": f"bytes={header}"})
        assert (reply.status_code, reply.content) == (206, expected)
    assert (await anyone.get(url, headers={"Range": "bytes=99999999-"})).status_code == 416
    await step.complete()
    assert (await anyone.get(url)).status_code == 410
