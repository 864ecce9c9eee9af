"""Real Chromium, through Playwright's async API.

The `page` fixture runs on the test's own event loop, beside any other async fixture. A module that
needs no such fixture can save a second a test by sharing one `open_browser()` between its pages.
"""

from contextlib import asynccontextmanager
from itertools import product
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.programs import chromium, node_modules

# Only a failing test waits this long, so it can be ample for a loaded machine.
TIMEOUT_MS = 60_000
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
_FIND_VIOLATIONS = """async tags => {
    await new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)));
    const transitions = document.getAnimations().filter(each => each instanceof CSSTransition);
    transitions.forEach(each => each.finish());
    const options = {runOnly: tags, resultTypes: ["violations"], preload: false};
    const {violations} = await axe.run(options);
    return violations.flatMap(({id, nodes}) =>
        nodes.map(node => `${id} at ${node.target}: ${node.failureSummary}`));
}"""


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


async def expect_accessible(page):
    """Check the page as it stands with axe-core, in light and dark, at phone and desktop widths."""
    if not await page.evaluate("'axe' in window"):
        # Evaluated, since the page's content security policy would refuse a script tag.
        axe = node_modules(Path(__file__).parent / "axe") / "axe-core/axe.min.js"
        await page.evaluate(axe.read_text(encoding="utf-8") + ";null")
    size_before, violations = page.viewport_size, []
    was_dark = await page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    for device, scheme in product((PHONE, DESKTOP), ("light", "dark")):
        await page.set_viewport_size(device["viewport"])
        await page.emulate_media(color_scheme=scheme)
        found = await page.evaluate(_FIND_VIOLATIONS, WCAG_22_AA)
        violations += [f"{device['viewport']['width']} px, {scheme}: {each}" for each in found]
    await page.set_viewport_size(size_before)
    await page.emulate_media(color_scheme="dark" if was_dark else "light")
    assert not violations, "\n".join([page.url, *violations])


@pytest.fixture
async def browser():
    async with open_browser() as browser:
        yield browser


@pytest.fixture
async def page(browser):
    async with open_page(browser) as page:
        yield page
