"""Real Chromium, through Playwright's async API.

The `page` fixture runs on the test's own event loop, beside any other async fixture. A module that
needs no such fixture can save a second a test by sharing one `open_browser()` between its pages.
"""

from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.programs import chromium

# Only a failing test waits this long, so it can be ample for a loaded machine.
TIMEOUT_MS = 60_000
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


@asynccontextmanager
async def open_browser(*flags):
    expect.set_options(timeout=TIMEOUT_MS)
    executable = chromium()
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=executable, args=flags)


@asynccontextmanager
async def open_page(browser, **options):
    """A page with cookies of its own. A script error or a breach of its CSP fails the test."""
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async with await browser.new_context(**DESKTOP | options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", note_breach)
        yield page
    assert not faults, faults


@pytest.fixture
async def browser():
    async with open_browser() as browser:
        yield browser


@pytest.fixture
async def page(browser):
    async with open_page(browser) as page:
        yield page
