"""The dialog that tries an interview, in Chromium, on a connection that fails."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.api import ok, video_bytes
from tests.support.browser import expect_accessible
from tests.support.dashboard import open_dashboard
from tests.support.tus import padded_video
from tests.support.waiting import until

CHUNK_BYTES = 8 * 2**20
UPLOADED = re.compile("/uploads/.*/files/")
SUBMITTED = re.compile("/dashboard/interviews$")


@pytest.fixture
def recordings(tmp_path):
    paths = [tmp_path / name for name in ("a.mp4", "b.mp4", "c.mp4")]
    for path in paths:
        path.write_bytes(video_bytes())
    return paths


async def fill(page, candidate, files):
    await page.get_by_role("button", name="Try an interview").click()
    await page.get_by_label("Candidate id").fill(candidate)
    await page.get_by_label("Recordings").set_input_files(files)
    return page.get_by_role("button", name="Upload and analyze")


async def submitted(system):
    return ok(await system.api.get("/api/v1/interviews"))["items"]


async def test_closing_submits_nothing_and_questions_outlast_a_new_choice(system, page, recordings):
    first, second, third = recordings
    held = []
    await page.route(UPLOADED, lambda route: held.append(route))
    await open_dashboard(page, system, "/interviews")
    submit = await fill(page, "c-closed", [first, second])
    await page.get_by_label("Question for a.mp4").fill("Why us?")
    await page.get_by_label("Question for b.mp4").fill("Why now?")
    await submit.dblclick()
    await until(lambda: held)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_have_text("This is still being sent.")
    await expect_accessible(page)

    async with page.expect_event("requestfailed"):
        await page.keyboard.press("Escape")
    await expect(page.locator("#toast")).to_contain_text("nothing was submitted")
    assert (len(held), await submitted(system)) == (1, [])
    await page.unroute_all(behavior="ignoreErrors")

    submit = await fill(page, "c-next", [])
    await page.get_by_label("Recordings").set_input_files([third, first])
    await page.get_by_label("Language").fill("English")
    await submit.click()
    await expect(page.get_by_role("alert")).to_contain_text("Language: give a language code")
    await expect(page.get_by_label("Language")).to_be_focused()
    await page.get_by_label("Language").fill("en")
    await page.keyboard.press("Enter")

    await expect(page.get_by_role("heading", level=1)).to_have_text("c-next")
    (interview,) = await submitted(system)
    assert [video["question"] for video in interview["videos"]] == ["Why now?", "Why us?"]
    await until(lambda: system.database().upload_parts.count_documents({}) == 0)
    assert system.database().media.count_documents({"stored": True}) == 2


async def test_upload_resumes_after_going_offline_and_lost_replies(system, page, tmp_path):
    content = padded_video(CHUNK_BYTES + 1000)
    (tmp_path / "long.mp4").write_bytes(content)
    offsets, submissions = [], []

    async def go_offline_after_one_chunk(route):
        if route.request.method == "PATCH":
            offsets.append(int(route.request.headers["upload-offset"]))
            if len(offsets) == 2:
                await page.context.set_offline(True)
                return await route.abort()
        return await route.continue_()

    async def lose_the_first_reply(route):
        submissions.append(reply := await route.fetch())
        await (route.abort() if len(submissions) == 1 else route.fulfill(response=reply))

    await open_dashboard(page, system, "/interviews?status=")
    await page.route(UPLOADED, go_offline_after_one_chunk)
    await page.route(SUBMITTED, lose_the_first_reply)
    await (await fill(page, "c-17", tmp_path / "long.mp4")).click()
    await expect(page.get_by_role("dialog")).to_contain_text("goes on by itself")
    await page.context.set_offline(False)

    await expect(page.get_by_role("heading", level=1)).to_have_text("c-17")
    (interview,) = await submitted(system)
    assert (offsets, len(submissions)) == ([0, CHUNK_BYTES, CHUNK_BYTES], 2)
    stored = await system.api.get(f"/api/v1/interviews/{interview['id']}/videos/1/media")
    assert stored.content == content


async def test_form_that_was_sent_before_the_close_is_owned_up_to(system, page, recordings):
    arrived = asyncio.Event()

    async def lose_the_reply(route):
        await route.fetch()
        arrived.set()
        await route.abort()

    await open_dashboard(page, system, "/interviews?status=")
    await page.route(SUBMITTED, lose_the_reply)
    await (await fill(page, "c-17", recordings[0])).click()
    await arrived.wait()
    await page.get_by_role("button", name="Close").click()
    await expect(page.locator("#toast")).to_contain_text("may have been submitted already")
    await page.unroute_all(behavior="wait")

    await (await fill(page, "c-18", recordings[0])).click()

    await expect(page.get_by_role("alert")).to_contain_text("submitted before you changed the form")
    assert [each["candidateId"] for each in await submitted(system)] == ["c-17"]
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_have_text("c-18")
