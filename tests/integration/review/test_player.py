"""Recordings that are upright, cut off, or in a format that the browser lacks."""

import pytest
from playwright.async_api import expect

from tests.support import synthetic
from tests.support.browser import PHONE, open_page
from tests.support.players import expect_at, hold_playback, player_notice
from tests.support.reviews import interview, step, video

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_format_that_the_browser_cannot_play_gets_a_note_and_a_download(
    page, report, tmp_path
):
    synthetic.encode(tmp_path / "answer.mp4", tmp_path / "old.avi", 1, video="mpeg4")
    await page.goto(report(interview(), "old.avi"))
    await expect(page.get_by_text("This recording cannot be played here")).to_be_visible()
    await expect(page.get_by_role("link", name="Download")).to_have_attribute("href", "old.avi")
    await expect(page.locator("video")).to_be_hidden()


async def test_picture_that_the_browser_cannot_decode_gets_a_note(page, report, tmp_path):
    synthetic.encode(tmp_path / "answer.mp4", tmp_path / "old.mp4", 1, video="mpeg4")
    sound_only = video(id="q2", results={"face": {"measurable": False, "reason": "no_video"}})
    await page.goto(report(interview(video(), sound_only), "old.mp4"))
    await expect(page.locator(".sound-only")).to_have_count(2)
    await expect(player_notice(page.locator("[data-video=q1]"))).to_contain_text("only the sound")
    await expect(player_notice(page)).to_have_count(1)


async def test_cut_off_mp4_says_so_once_and_its_first_part_stays_playable(page, report, tmp_path):
    cut = synthetic.cut_off(tmp_path / "answer.mp4", tmp_path)
    await page.goto(report(interview(), cut.name))
    await page.get_by_text("early.").click()
    await expect(player_notice(page)).to_contain_text("cut off or damaged")
    await expect(page.locator("video")).to_be_visible()

    await hold_playback(page)
    await page.get_by_text("year").click()
    await expect_at(page.locator("video"), 1)
    await expect(page.locator("video")).to_have_js_property("error", None)
    await expect(player_notice(page)).to_have_count(1)


async def test_mp4_that_lost_its_index_gets_one_explanation_and_no_player(page, report):
    error = {"code": "not_media", "message": "The file was cut off before its index."}
    steps = {"fetch": step(), "face": step("failed", error=error)}
    steps["speech"] = steps["face"]
    await page.goto(report(interview(video(status="failed", error=error, steps=steps, results={}))))
    await expect(page.locator("article .notice")).to_have_text(
        [f"The recording cannot be played or analysed. {error['message']}"]
    )
    await expect(page.locator("video")).to_have_count(0)
    await expect(page.get_by_role("link", name="Download")).to_have_attribute("href", "answer.mp4")


async def test_upright_video_is_wide_enough_on_a_phone_and_leaves_room_to_read(
    browser, report, tmp_path
):
    synthetic.pattern(tmp_path / "upright.mp4", 1, size=(360, 640))
    async with open_page(browser, **PHONE) as page:
        await page.goto(report(interview(), "upright.mp4"))
        await expect(page.locator("video")).to_have_js_property("videoHeight", 640)
        box = await page.locator("video").bounding_box()
        assert min(box["width"], box["height"] * 9 / 16) > 240

        await page.get_by_text("Last").focus()
        word, box = [await page.locator(s).bounding_box() for s in ("span:focus", "video")]
        assert box["y"] + box["height"] <= word["y"] < PHONE["viewport"]["height"]


async def test_link_to_a_moment_holds_in_a_browser_that_cannot_seek_at_first(page, report):
    """Firefox sometimes knows the duration before it can seek. Here Chromium always does."""
    await page.add_init_script("""
        let isReady = false;
        addEventListener("loadeddata", () => (isReady = true), true);
        const media = HTMLMediaElement.prototype;
        const { seekable, currentTime } = Object.getOwnPropertyDescriptors(media);
        Object.defineProperties(media, {
          seekable: { get() { return isReady ? seekable.get.call(this) : { length: 0 }; } },
          currentTime: { set(seconds) { if (isReady) currentTime.set.call(this, seconds); } },
        });
    """)
    await page.goto(f"{report(interview())}#video=q1&t=1")
    await expect_at(page.locator("video"), 1)
