from datetime import timedelta

from httpx import URL

from tests.support.api import ok, problem
from tests.support.dashboard import form_token, sign_in_link, signed_in
from tests.support.system import ADMIN_KEY
from vivavoce_orchestrator.core.tenants.access import BOOTSTRAP_KEY_ID
from vivavoce_orchestrator.dashboard.sessions import SESSION_COOKIE, issue_token
from vivavoce_orchestrator.infra import clock


async def sign_in(visitor, key, **params):
    form = {"key": key, "token": form_token(await visitor.get("/dashboard/sign-in"))}
    return await visitor.post("/dashboard/sign-in", data=form, params=params)


async def is_signed_in(visitor):
    reply = await visitor.get("/dashboard")
    assert reply.status_code in (200, 303), reply.text
    return reply.status_code == 200


async def test_a_key_signs_in_through_our_own_form_only_and_leads_to_our_own_pages_only(system):
    visitor, stranger = await system.client(), await system.client()
    assert (await sign_in(visitor, "a-wrong-key")).status_code == 401
    strangers_token = form_token(await stranger.get("/dashboard/sign-in"))
    for token in ("", "é", strangers_token):
        forged = await visitor.post("/dashboard/sign-in", data={"key": ADMIN_KEY, "token": token})
        assert forged.status_code == 403
    assert not await is_signed_in(visitor)

    reply = await sign_in(visitor, f" {ADMIN_KEY}\n", next="/dashboard/jobs?status=failed")

    assert reply.headers["location"] == "/dashboard/jobs?status=failed"
    cookie = reply.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Path=/dashboard"} <= set(cookie.split("; "))
    assert ADMIN_KEY not in cookie
    assert await is_signed_in(visitor)
    for wanted in ("/dashboard/tenants/acme.eu", "/dashboard/jobs/a%20b?q=Ay%C5%9Fe+Y."):
        form_address = (await stranger.get(wanted)).headers["location"]
        reply = await sign_in(visitor, ADMIN_KEY, **URL(form_address).params)
        assert reply.headers["location"] == wanted
    outside = ("/dashboard/../docs", "/dashboard/%2e%2E/docs", "/dashboard/..?a", "/dashboard.x")
    for elsewhere in ("//example.com", "https://example.com/dashboard", *outside):
        reply = await sign_in(visitor, ADMIN_KEY, next=elsewhere)
        assert reply.headers["location"] == "/dashboard"


async def test_a_session_ends_with_its_key_its_time_or_a_sign_out(system):
    created = ok(await system.api.post("/api/v1/keys", json={"role": "viewer"}))
    api = await system.client(created["key"])
    visitor, link = await signed_in(system, api), await sign_in_link(api)
    ok(await system.api.delete(f"/api/v1/keys/{created['id']}"))
    assert not await is_signed_in(visitor)
    assert (await visitor.get(link)).status_code == 401

    visitor = await signed_in(system, system.api)
    problem(await visitor.get("/api/v1/interviews"), 401, "missing_key")
    ok(await visitor.post("/dashboard/sign-out"))
    assert not await is_signed_in(visitor)

    ctx, now, later = system.ctx, clock.now(), clock.now() + timedelta(hours=1)
    key = await ctx.store.keys.get(BOOTSTRAP_KEY_ID)
    good = issue_token(ctx, "session", key, later)
    for token, expected in (
        (good, True),
        (good[:-4], False),
        (issue_token(ctx, "session", key, now), False),
        (issue_token(ctx, "sign-in-link", key, later), False),
    ):
        visitor.cookies = {SESSION_COOKIE: token}
        assert await is_signed_in(visitor) == expected
    visitor.cookies = {}
    expired = {"token": issue_token(ctx, "sign-in-link", key, now)}
    assert "has expired" in (await visitor.get("/dashboard/sign-in", params=expired)).text


async def test_a_session_holds_on_every_replica_until_the_bootstrap_key_changes(start_system):
    first = await start_system()
    visitor = await signed_in(first, first.api)
    behind_tls = await start_system(public_url="https://vivavoce.example")
    assert (await visitor.get(f"{behind_tls.url}/dashboard")).status_code == 200
    reply = await visitor.get((await sign_in_link(first.api)).replace(first.url, behind_tls.url))
    assert "Secure" in reply.headers["set-cookie"].split("; ")

    visitor = await signed_in(first, first.api)
    await start_system(bootstrap_key="another-key-for-the-admin")

    assert not await is_signed_in(visitor)
