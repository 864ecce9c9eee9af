"""Setting up endpoints, and rotating their secrets."""

import pytest
from standardwebhooks.webhooks import WebhookVerificationError

from tests.support.api import ok, problem
from tests.support.webhooks import (
    WEBHOOKS,
    add_endpoint,
    deliveries,
    delivery_once,
    received,
    send_test,
    verified,
)
from vivavoce_orchestrator.features.webhooks import endpoints


async def test_endpoint_is_created_once_changed_and_deleted_on_the_record(system, web, monkeypatch):
    api, once = system.api, {"Idempotency-Key": "once"}
    body = {"url": web.url.replace("//", "//user:password@") + "/hook?token=t"}
    first, repeat = [await api.post(WEBHOOKS, json=body, headers=once) for _ in range(2)]
    assert (first.status_code, first.json()) == (201, repeat.json())
    other_body = await api.post(WEBHOOKS, json={"url": web.url}, headers=once)
    problem(other_body, 409, "idempotency_conflict")

    [listed] = ok(await api.get(WEBHOOKS))["items"]
    assert listed | {"secret": first.json()["secret"]} == first.json()
    assert (listed["url"], "secret" in listed) == (f"{web.url}/hook", False)

    path = f"{WEBHOOKS}/{listed['id']}"
    change = {"url": f"{web.url}/new", "events": ["alert.*"], "enabled": False}
    expected = listed | change | {"disabledReason": "requested"}
    assert ok(await api.patch(path, json=change)) == expected
    assert ok(await api.patch(path, json={"description": "CRM"}))["enabled"] is False
    misspelt = await api.patch(path, json={"events": ["interview.complete"]})
    assert "'interview.completed'" in problem(misspelt, 422, "invalid_request")

    monkeypatch.setattr(endpoints, "MAX_ENDPOINTS", 1)
    problem(await api.post(WEBHOOKS, json=body), 409, "too_many_endpoints")
    assert (await api.delete(path)).status_code == 204
    problem(await api.get(path), 404, "not_found")
    audited = [entry["action"] for entry in system.database().audit.find({"subject": listed["id"]})]
    assert audited == ["webhook.created", *["webhook.changed"] * 2, "webhook.deleted"]


@pytest.mark.parametrize("receiver", ["endpoint", "callback"])
async def test_rotated_secret_signs_until_the_overlap_ends(system, web, receiver):
    api, url = system.api, web.serve("/hook", b"")
    path = (await add_endpoint(api, url))["path"] if receiver == "endpoint" else WEBHOOKS

    async def next_request():
        count = len(web.seen) + 1
        interview = await api.submit(callbackUrl=url if receiver == "callback" else None)
        await api.act(interview, "cancel")
        return (await received(web, "/hook", count))[-1]

    old = ok(await api.get(f"{path}/secret"))
    new = ok(await api.post(f"{path}/secret/rotate"))
    assert (old["overlapEndsAt"], bool(new["overlapEndsAt"])) == (None, True)
    assert ok(await api.get(f"{path}/secret")) == new != old
    seen = await next_request()
    assert verified(seen, old["secret"]) == verified(seen, new["secret"])

    newest = ok(await api.post(f"{path}/secret/rotate", json={"overlapSeconds": 0}))
    seen = await next_request()
    assert verified(seen, newest["secret"])["type"] == "interview.cancelled"
    for revoked in (old, new):
        with pytest.raises(WebhookVerificationError):
            verified(seen, revoked["secret"])


async def test_other_tenants_and_viewers_reach_no_secret(system, web):
    endpoint = await add_endpoint(system.api, web.serve("/hook", b""))
    path = endpoint["path"]
    sent = f"{WEBHOOKS}/deliveries/{(await send_test(system.api, endpoint))['id']}"
    stranger = await system.tenant("stranger", "admin")
    viewer = await system.tenant("default", "viewer")
    for method, target in (
        ("GET", f"{path}/secret"),
        ("POST", f"{path}/secret/rotate"),
        ("POST", f"{path}/test"),
        ("POST", f"{sent}/replay"),
        ("PATCH", path),
        ("DELETE", path),
    ):
        problem(await stranger.request(method, target, json={}), 404, "not_found")
        problem(await viewer.request(method, target, json={}), 403, "forbidden")
    for target in (path, f"{path}/deliveries", sent):
        problem(await stranger.get(target), 404, "not_found")
        ok(await viewer.get(target))
    assert await deliveries(stranger) == ok(await stranger.get(WEBHOOKS))["items"] == []
    ours, theirs = [ok(await api.get(f"{WEBHOOKS}/secret")) for api in (system.api, stranger)]
    assert ours != theirs


async def test_private_address_is_refused_at_once_and_again_at_delivery(start_system, web):
    lenient = await start_system(handlers="none")
    strict, url = await start_system(outbound_allow=""), web.serve("/hook", b"")
    endpoint = await add_endpoint(lenient.api, url)
    submission = await strict.api.request_for(callbackUrl=url)
    for field, reply in (
        ("url", await strict.api.post(WEBHOOKS, json={"url": url})),
        ("url", await strict.api.patch(endpoint["path"], json={"url": url})),
        ("callbackUrl", await strict.api.post("/api/v1/interviews", json=submission)),
    ):
        detail = problem(reply, 422, "address_not_allowed")
        assert detail.startswith(field)
        assert "VIVAVOCE_OUTBOUND_ALLOW" in detail

    failed = await delivery_once(strict.api, await send_test(strict.api, endpoint), "failed")
    assert [each["error"]["code"] for each in failed["attempts"]] == ["address_not_allowed"]
    assert web.seen == []
