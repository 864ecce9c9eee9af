"""An event's way to a receiver, whatever that receiver does."""

import asyncio
import json
import socket
from datetime import datetime, timedelta

import pytest
from standardwebhooks.webhooks import WebhookVerificationError
from starlette.responses import RedirectResponse, Response, StreamingResponse
from structlog.testing import capture_logs

from tests.support.api import ok, problem
from tests.support.waiting import until
from tests.support.webhooks import (
    WEBHOOKS,
    add_endpoint,
    deliveries,
    delivery_once,
    received,
    send_test,
    verified,
)
from vivavoce_orchestrator.core.jobs.loops.waker import Waker
from vivavoce_orchestrator.infra import clock

QUICK = {"webhook": {"attempts": 3, "backoffSeconds": [0.05]}}
PATIENT = {"webhook": {"backoffSeconds": [3600]}}


def in_turn(*replies):
    waiting = iter(replies)
    return lambda _: next(waiting)


async def wake_everything(system):
    await Waker(system.ctx).run_once(clock.now() + timedelta(days=2))


async def test_each_receiver_gets_the_events_it_asked_for_under_its_own_secret(system, web):
    api = system.api
    usual = await add_endpoint(api, web.serve("/usual", b"") + "?token=a%20b")
    videos = await add_endpoint(api, web.serve("/videos", b""), events=["video.*"])
    jobs = await add_endpoint(api, web.serve("/jobs", b""), events=["job.failed"])
    await add_endpoint(await system.tenant("stranger"), web.serve("/stranger", b""))
    callback_secret = ok(await api.get(f"{WEBHOOKS}/secret"))["secret"]

    interview = await api.submit(candidateId="Çağrı", callbackUrl=web.serve("/callback", b""))
    await (await (await system.worker()).take()).fail()
    await until(lambda: len(web.seen) == 5)
    assert len(await deliveries(api, interviewId=interview["id"])) == 5

    feed = {event["type"]: event for event in ok(await api.get("/api/v1/events"))["items"]}
    for path, secret, types in (
        ("/usual", usual["secret"], {"video.failed", "interview.failed"}),
        ("/videos", videos["secret"], {"video.failed"}),
        ("/jobs", jobs["secret"], {"job.failed"}),
        ("/callback", callback_secret, {"interview.failed"}),
    ):
        assert {seen.headers["X-Event-Type"] for seen in web.requests_to(path)} == types
        for seen in web.requests_to(path):
            event = verified(seen, secret)
            assert event == feed[seen.headers["X-Event-Type"]]
            assert (seen.headers["webhook-id"], seen.headers["X-Attempt"]) == (event["id"], "1")
    assert web.requests_to("/usual")[0].target == "/usual?token=a%20b"
    assert feed["interview.failed"]["data"]["candidateId"] == "Çağrı"
    with pytest.raises(WebhookVerificationError):
        verified(web.requests_to("/videos")[0], usual["secret"])


async def test_failures_are_logged_without_secrets_and_can_be_replayed(start_system, web):
    system = await start_system(queues=QUICK)
    api, token = system.api, "a-token-in-the-query"

    def refuse(seen):
        if seen.headers["X-Attempt"] == "1":
            return RedirectResponse(web.serve("/elsewhere", b""), 307)
        return Response(f"No route for {seen.target}, said {endpoint['secret']}", 404)

    with capture_logs() as logs:
        url = f"{web.serve('/hook', refuse)}?token={token}"
        endpoint = await add_endpoint(api, url, events=["job.*"])
        failed = await delivery_once(api, await send_test(api, endpoint), "failed")
    attempts = [(each["number"], each["responseStatus"]) for each in failed["attempts"]]
    assert attempts == [(1, 307), (2, 404), (3, 404)]
    assert "404 Not Found: No route for /hook" in failed["error"]["message"]

    database = system.database()
    secret = endpoint["secret"].removeprefix("whsec_")
    stored = {name: str(list(database[name].find())) for name in database.list_collection_names()}
    assert [name for name, text in stored.items() if token in text] == ["endpoints"]
    assert secret not in str(stored)
    assert "job.failed" in str(logs)
    assert token not in str(logs)
    assert secret not in str(logs)

    web.serve("/hook", Response(status_code=204))
    path, once = f"{WEBHOOKS}/deliveries/{failed['id']}/replay", {"Idempotency-Key": "once"}
    replay, repeat = [ok(await api.post(path, headers=once)) for _ in range(2)]
    assert repeat["id"] == replay["id"] != failed["id"]
    [attempt] = (await delivery_once(api, replay, "completed"))["attempts"]
    assert (attempt["responseStatus"], attempt["error"]) == (204, None)

    assert [(seen.path, seen.headers["webhook-id"]) for seen in web.seen] == [
        ("/hook", failed["eventId"])
    ] * 4
    assert [event.type for event in await system.events()] == ["webhook.test"]
    log = ok(await api.get(f"{endpoint['path']}/deliveries?limit=1"))
    assert [each["id"] for each in log["items"]] == [replay["id"]]
    [settled] = await deliveries(api, cursor=log["nextCursor"])
    assert (settled["id"], settled["attempts"]) == (failed["id"], failed["attempts"])
    assert await deliveries(api, status="cancelled") == [settled]


async def test_retry_waits_as_long_as_the_receiver_asks(system, web):
    busy = Response(status_code=429, headers={"Retry-After": "7200"})
    endpoint = await add_endpoint(system.api, web.serve("/hook", in_turn(busy, b"")))
    waiting = await delivery_once(system.api, await send_test(system.api, endpoint), "delayed")
    refused_at = datetime.fromisoformat(waiting["attempts"][0]["finishedAt"])
    assert datetime.fromisoformat(waiting["nextAttemptAt"]) - refused_at == timedelta(hours=2)
    await wake_everything(system)
    delivered = await delivery_once(system.api, waiting, "completed")
    assert [each["responseStatus"] for each in delivered["attempts"]] == [429, 200]


async def test_gone_disables_the_endpoint_until_it_is_enabled(start_system, web):
    system = await start_system(queues=PATIENT)
    api, replies = system.api, in_turn(Response(status_code=503), Response(status_code=410), b"")
    endpoint = await add_endpoint(api, web.serve("/hook", replies))
    waiting = await delivery_once(api, await send_test(api, endpoint), "delayed")
    gone = await delivery_once(api, await send_test(api, endpoint), "failed")
    assert len(gone["attempts"]) == 1
    shown = ok(await api.get(endpoint["path"]))
    assert (shown["enabled"], shown["disabledReason"]) == (False, "gone")

    await wake_everything(system)
    assert (await delivery_once(api, waiting, "cancelled"))["error"]["code"] == "endpoint_disabled"
    await api.act(await api.submit(), "cancel")
    replay = f"{WEBHOOKS}/deliveries/{waiting['id']}/replay"
    problem(await api.post(replay), 409, "endpoint_disabled")
    problem(await api.post(f"/api/v1/jobs/{gone['id']}/retry"), 409, "endpoint_disabled")

    assert ok(await api.patch(endpoint["path"], json={"enabled": True}))["enabled"]
    await delivery_once(api, ok(await api.post(replay)), "completed")
    assert [seen.headers["X-Event-Type"] for seen in web.seen] == ["webhook.test"] * 3


async def test_hanging_endpoint_delays_no_other(start_system, web):
    system = await start_system(queues={"webhook": {"timeoutSeconds": 600}})
    api, release = system.api, asyncio.Event()

    async def hang(_):
        await release.wait()
        return b""

    slow = await add_endpoint(api, web.serve("/slow", hang))
    await asyncio.gather(*(send_test(api, slow) for _ in range(15)))
    await received(web, "/slow", 10)
    quick = await add_endpoint(api, web.serve("/quick", b""))
    await delivery_once(api, await send_test(api, quick), "completed")
    assert len(web.requests_to("/slow")) == 10
    release.set()
    await received(web, "/slow", 15)


async def test_silent_receiver_times_out(start_system, web):
    system = await start_system(queues={"webhook": {"timeoutSeconds": 0.5, "attempts": 1}})
    endpoint = await add_endpoint(system.api, web.serve("/hook", lambda _: asyncio.Event().wait()))
    error = (await delivery_once(system.api, await send_test(system.api, endpoint), "failed"))[
        "error"
    ]
    assert (error["code"], error["retryable"]) == ("timeout", True)


async def test_receiver_that_is_down_is_tried_again(start_system):
    system = await start_system(queues=QUICK)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/hook"
        sent = await send_test(system.api, await add_endpoint(system.api, url))
        attempts = (await delivery_once(system.api, sent, "failed"))["attempts"]
    assert [each["error"]["code"] for each in attempts] == ["connection_failed"] * 3


async def test_success_counts_however_long_or_slow_its_body(system, web):
    async def endless(pause):
        while True:
            yield b"x" * 100
            await asyncio.sleep(pause)

    for pause in (0, 3600):
        url = web.serve(f"/{pause}", StreamingResponse(endless(pause)))
        sent = await send_test(system.api, await add_endpoint(system.api, url))
        assert len((await delivery_once(system.api, sent, "completed"))["attempts"]) == 1


async def test_rate_holds_across_replicas(start_system, web):
    limited = {"webhook": {"rate": {"count": 3, "seconds": 3600}}}
    one, other = await start_system(queues=limited), await start_system(queues=limited)
    endpoint = await add_endpoint(one.api, web.serve("/hook", b""))
    for system in (one, other, one):
        await delivery_once(system.api, await send_test(system.api, endpoint), "completed")
    held = await send_test(other.api, endpoint)

    # A download passes through the same dispatcher, so by its end the delivery has had its turn.
    await other.api.ended(await other.api.submit([{"videoUrl": f"{web.url}/missing.mp4"}]))
    await delivery_once(one.api, held, "waiting")
    assert len(web.requests_to("/hook")) == 3


async def test_nothing_is_sent_for_an_erased_interview_or_a_deleted_endpoint(start_system, web):
    system = await start_system(queues=PATIENT)
    api, url = system.api, web.serve("/hook", Response(status_code=503))
    await add_endpoint(api, url, events=["interview.cancelled"])
    deleted = await add_endpoint(api, url, events=["job.*"])
    await send_test(api, deleted)
    interview = await api.act(await api.submit(callbackUrl=url), "cancel")

    async def all_are(status):
        return len(found := await deliveries(api, status=status)) == 3 and found

    await until(lambda: all_are("delayed"))
    assert (await api.delete(deleted["path"])).status_code == 204
    # The tombstone alone must be enough, since the sweep that follows it takes time.
    await system.ctx.store.interviews.update(interview["id"], lambda i: i.but(erasure_id="era_1"))
    await wake_everything(system)

    dropped = await until(lambda: all_are("cancelled"))
    assert [each["error"]["code"] for each in dropped] == ["erased", "erased", "endpoint_deleted"]
    for each in dropped:
        problem(await api.post(f"{WEBHOOKS}/deliveries/{each['id']}/replay"), 404, "not_found")
    assert sorted(json.loads(seen.body)["type"] for seen in web.seen) == [
        *["interview.cancelled"] * 2,
        "webhook.test",
    ]
