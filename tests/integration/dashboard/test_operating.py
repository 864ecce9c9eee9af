"""An operator's everyday jobs, in Chromium."""

from datetime import timedelta

from playwright.async_api import expect
from starlette.responses import Response

from tests.support.api import ok, problem, video_bytes
from tests.support.dashboard import button, open_dashboard, signed_in
from tests.support.operations import audited, do, see
from tests.support.waiting import until
from tests.support.web import web_server
from tests.support.webhooks import add_endpoint, deliveries, delivery_once, send_test
from vivavoce_orchestrator.core.jobs.loops.waker import Waker
from vivavoce_orchestrator.infra import clock


def host(web):
    return web.url.removeprefix("http://")


async def press_twice(page, control):
    """Press a button, and again once its request is answered, as a slow double tap does."""
    await control.focus()
    async with page.expect_response(lambda reply: reply.request.method == "POST"):
        await page.keyboard.press("Enter")
    await page.keyboard.press("Enter")


async def test_a_failing_delivery_is_found_and_replayed_to_arrive_once(start_system, page, web):
    system = await start_system(queues={"webhook": {"backoffSeconds": [3600]}})
    api, rows = system.api, page.locator("#deliveries tbody tr")
    await open_dashboard(page, system, "/webhooks")
    await button(page, "New endpoint").dblclick()
    await page.get_by_label("Address").fill(web.serve("/hook", Response(status_code=500)))
    await page.get_by_label("Videos").uncheck()
    await button(page, "Add").dblclick()
    await button(page, "Done").click()
    (endpoint,) = ok(await api.get("/api/v1/webhooks"))["items"]
    assert endpoint["events"] == ["interview.*", "candidate.*"]
    interview = await api.act(await api.submit(candidateId="Ayşe Yılmaz"), "cancel")
    (original,) = await until(lambda: deliveries(api, status="delayed"))

    status = page.get_by_label("Status")
    await status.focus()
    for _ in range(5):
        await page.keyboard.press("ArrowDown")
    await expect(status).to_have_value("failed")
    assert "status=" not in page.url
    await page.keyboard.press("Enter")
    await page.wait_for_url("**status=failed")
    await expect(status).to_be_focused()
    await expect(rows).to_contain_text(f"{host(web)} answered 500")
    link = rows.get_by_role("link", name="Ayşe Yılmaz")
    await expect(link).to_have_attribute("href", f"/dashboard/interviews/{interview['id']}")

    web.serve("/hook", b"")
    await button(rows, "Replay").dblclick()
    await expect(rows).to_have_count(0)
    await Waker(system.ctx).run_once(clock.now() + timedelta(days=2))
    await until(lambda: deliveries(api, status="completed"))
    assert (await delivery_once(api, original, "cancelled"))["error"]["code"] == "replayed"
    assert (len(await deliveries(api)), len(web.seen)) == (2, 2)

    web.serve("/hook", Response(status_code=410))
    await press_twice(page, button(page, "Test"))
    await expect(page.locator("#endpoints")).to_contain_text("It answered 410")
    await button(rows, "Replay").click()
    await expect(page.locator("#toast")).to_contain_text("Enable it under Endpoints")
    web.serve("/hook", b"")
    await button(page, "Enable").click()
    await expect(page.locator("#endpoints .badge")).to_have_text("Enabled")
    assert len(audited(system, "webhook.tested")) == 1

    async def lose_reply(route):
        await route.fetch()
        await route.abort()

    await page.route("**/test", lose_reply, times=1)
    for outcome in ("cannot be reached", "Sending a test event."):
        await button(page, "Test").click()
        await expect(page.locator("#toast")).to_contain_text(outcome)
    assert [event.type for event in await system.events()].count("webhook.test") == 2


async def test_each_cause_has_its_row_its_host_and_its_own_jobs(start_system, page, web):
    system = await start_system(queues={"fetch": {"attempts": 1}, "webhook": {"attempts": 1}})
    api, rows = system.api, page.locator("tbody tr")
    async with web_server() as other:
        causes = [(web, 503, 3), (web, 403, 2), (web, 404, 1), (other, 404, 1)]
        for server, status, count in causes:
            url = server.serve(f"/{status}", Response(status_code=status))
            await api.ended(await api.submit([{"videoUrl": url}] * count))
    hook = web.serve("/hook", lambda _: Response(f"Request {len(web.seen)} failed", 500))
    endpoint = await add_endpoint(api, hook, events=["alert.ended"])
    for _ in range(2):
        await delivery_once(api, await send_test(api, endpoint), "failed")

    await open_dashboard(page, system)
    await expect(page.locator("#health")).not_to_contain_text("vivavoce queue")
    await page.locator("#health").get_by_role("link", name="Dead letters").first.click()
    await expect(rows).to_have_count(5)
    for server, status, count in [*causes, (web, 500, 2)]:
        cause = f"{host(server)} answered {status}"
        await rows.filter(has_text=cause).get_by_role("link").click()
        await expect(rows).to_contain_text([cause] * count)
        await expect(rows).to_have_count(count)
        await page.go_back()

    web.serve("/503", video_bytes())
    await rows.filter(has_text="answered 503").get_by_role("button").click()
    await expect(page.locator("#toast")).to_have_text("Retried 3 jobs.")
    await expect(rows).to_have_count(4)


async def test_retrying_all_of_an_interviews_jobs_ends_it_once_more(system, page, web):
    videos = [{"videoUrl": f"{web.url}/missing"}] * 2
    interview = await system.api.submit(videos, analyses=["echo", "other"], candidateId="Ayşe")
    await system.api.ended(interview)
    await open_dashboard(page, system, "/jobs?q=ayse")
    await expect(page.locator("tbody tr")).to_have_count(6)
    await expect(button(page, "Retry")).to_have_count(2)

    await page.get_by_label("Select all").check()
    await button(page, "Retry selected").dblclick()

    await expect(page.locator("#toast")).to_have_text("Retried 6 jobs.")
    await system.api.ended(interview)
    await until(lambda: not system.database().interviews.count_documents({"marked": True}))
    assert [event.type for event in await system.events()].count("interview.failed") == 2
    assert (len(web.seen), len(audited(system, "job.retried"))) == (4, 6)


async def test_an_admin_sees_a_tenants_pause_and_lifts_it_only_on_purpose(system, page):
    acme = await system.tenant("acme", "operator")
    await do(acme, "stop", queue="echo")
    row, toast, questions = page.locator("#queue-echo"), page.locator("#toast"), []
    page.on("dialog", lambda question: questions.append(question.message) or question.accept())
    await system.api.submit()
    await open_dashboard(page, system)
    await expect(row).to_contain_text("Paused by acme")

    await press_twice(page, button(page, "Pause echo"))
    await expect(toast).to_contain_text("Paused echo for all tenants.")
    await expect(button(page, "Resume echo")).to_be_focused()
    await expect(page.locator("#health")).to_contain_text("echo is paused, with 1 job waiting.")
    visitor = await signed_in(system, acme)
    problem(await visitor.post("/dashboard/queues/echo/resume"), 403, "forbidden")
    problem(await visitor.post("/dashboard/queues/face/resume?tenant=default"), 403, "forbidden")
    await button(page, "Resume echo").dblclick(delay=150)
    await expect(toast).to_have_text("Resumed echo. It stays paused for acme.")
    assert (await see(acme, "stats", queue="echo"))["queues"][0]["paused"]

    await button(page, "Resume echo for acme").click()
    await expect(row).not_to_contain_text("Paused")
    assert "acme paused echo" in questions[0]
    assert [(action, tenant) for action, _, tenant in audited(system, "queue.")] == [
        ("queue.stop", "acme"),
        ("queue.stop", "default"),
        ("queue.start", "default"),
        ("queue.start", "acme"),
    ]
