"""The page at /docs, and the document that it shows."""

import jsonschema_rs
from playwright.async_api import expect

from tests.support.api import ok, problem
from tests.support.system import ADMIN_KEY
from tests.support.waiting import until
from tests.support.webhooks import add_endpoint, send_test


async def test_manual_loads_nothing_from_outside_and_can_call_the_api(system, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    await page.goto(f"{system.url}/docs#/Events/list_events")
    await page.get_by_role("button", name="Authorize").first.click()
    await page.locator("#auth-bearer-value").fill(ADMIN_KEY)
    await page.keyboard.press("Enter")
    await page.locator(".close-modal").click()
    await page.locator(".try-out__btn").click()
    await page.locator("button.execute").click()
    await expect(page.locator(".live-responses-table")).to_contain_text('"nextCursor": "0"')
    assert [url for url in requested if not url.startswith((system.url, "data:"))] == []
    problem(await system.api.get("/docs/redoc.standalone.js"), 404, "not_found")


async def test_real_events_are_as_the_document_describes_them(system, web):
    api, worker = system.api, await system.worker()
    await send_test(api, await add_endpoint(api, web.serve("/hook", b"")))
    interview = await api.submit()
    await (await worker.take()).fail()
    await api.ended(interview)
    await api.act(interview, "retry")
    await (await worker.take()).complete()
    await api.ended(interview)
    cancelled = await api.act(await api.submit(candidateId="c-2"), "cancel")
    events = {}

    async def seen(count):
        events.update({e["type"]: e for e in ok(await api.get("/api/v1/events"))["items"]})
        return len(events) == count

    await until(lambda: seen(7))
    ok(await api.delete(f"/api/v1/interviews/{cancelled['id']}"))
    await until(lambda: seen(8))

    document = ok(await api.get("/openapi.json"))
    for kind, event in events.items():
        body = document["webhooks"][kind]["post"]["requestBody"]["content"]["application/json"]
        jsonschema_rs.validate(body["schema"] | {"components": document["components"]}, event)
        described = document["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]
        assert set(event["data"]) == set(described["examples"][0]["data"])
