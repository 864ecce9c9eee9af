"""Keys that expire, and the monitor's key."""

import re
from datetime import timedelta

from tests.support.api import ok, problem
from tests.support.dashboard import form_token, signed_in
from tests.support.tus import VERSION, new_link
from vivavoce_orchestrator.app import FEATURES
from vivavoce_orchestrator.dashboard import section_routers, sessions
from vivavoce_orchestrator.infra import clock

KEYS = "/api/v1/keys"
MONITOR_KEY = "the-monitor-key-of-the-tests"


async def test_key_ends_at_its_expiry_with_its_links_and_sessions(system, monkeypatch):
    expiry = clock.now() + timedelta(minutes=1)
    past = await system.api.post(KEYS, json={"expiresAt": "2020-01-01T00:00:00Z"})
    assert problem(past, 422, "invalid_request").startswith("expiresAt: ")
    key = ok(await system.api.post(KEYS, json={"expiresAt": expiry.isoformat()}))
    assert ok(await system.api.get(f"{KEYS}/{key['id']}"))["expiresAt"] == key["expiresAt"]
    api, stranger = await system.client(key["key"]), await system.client()
    interview, upload_link = await new_link(api)
    review_link = ok(await api.post(f"/api/v1/interviews/{interview['id']}/review-link"))["url"]
    visitor = await signed_in(system, api)
    assert (await stranger.get(review_link)).status_code == 200

    monkeypatch.setattr(clock, "now", lambda: expiry)

    assert f"{expiry:%Y-%m-%d}" in problem(await api.get("/api/v1/interviews"), 401, "key_expired")
    assert (await stranger.get(review_link)).status_code == 410
    upload = await stranger.post(upload_link, headers=VERSION | {"Upload-Length": "9"})
    problem(upload, 410, "link_expired")
    page = await visitor.get("/dashboard/interviews", follow_redirects=True)
    assert page.url.path == "/dashboard/sign-in"
    form = {"key": key["key"], "token": form_token(page)}
    assert "has expired" in (await visitor.post("/dashboard/sign-in", data=form)).text
    assert "Expired" in (await (await signed_in(system, system.api)).get("/dashboard/keys")).text


async def test_monitor_reads_every_tenants_demand_and_metrics(start_system):
    system = await start_system(monitor_key=MONITOR_KEY)
    monitor = await system.client(MONITOR_KEY)
    for name in ("acme", "rival"):
        await (await system.tenant(name)).submit()

    assert ok(await monitor.get("/api/v1/queue/demand?queue=echo")) == {"demand": 2}
    metrics = await monitor.get("/metrics")
    assert metrics.status_code == 200
    assert 'queue="echo"' in metrics.text
    problem(await monitor.get("/api/v1/queue/jobs"), 403, "forbidden")

    await start_system(monitor_key=f"{MONITOR_KEY}-rotated")
    problem(await monitor.get("/metrics"), 401, "invalid_key")


async def test_monitor_cannot_use_the_dashboard_even_with_a_session(start_system):
    system = await start_system(monitor_key=MONITOR_KEY)
    visitor, ctx = await system.client(), system.ctx
    form = {"key": MONITOR_KEY, "token": form_token(await visitor.get("/dashboard/sign-in"))}
    assert (await visitor.post("/dashboard/sign-in", data=form)).status_code == 403
    assert sessions.SESSION_COOKIE not in visitor.cookies

    key = await ctx.store.keys.get("key_monitor")
    cookie = sessions.issue_token(ctx, "session", key, clock.now() + timedelta(hours=1))
    visitor.cookies.set(sessions.SESSION_COOKIE, cookie)
    visitor.headers[sessions.FORM_TOKEN_HEADER] = sessions.form_token(ctx, cookie)
    for route in (route for router in section_routers(FEATURES) for route in router.routes):
        (method,) = route.methods
        reply = await visitor.request(method, re.sub(r"\{\w+\}", "x", route.path))
        assert (reply.status_code, "is monitor" in reply.text) == (403, True), route.path
