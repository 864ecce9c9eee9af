"""WCAG 2.2 AA, as axe-core checks it."""

import pytest

from tests.support.browser import expect_accessible

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_check_finds_a_fault_that_only_a_dark_phone_shows(page):
    await page.set_content(
        """<html lang="en"><title>T</title><p>Text</p><style>
        @media (prefers-color-scheme: dark) and (width < 500px) { p { color: #eee } }</style>"""
    )
    with pytest.raises(AssertionError, match="360 px, dark: color-contrast") as failure:
        await expect_accessible(page)
    assert "light:" not in str(failure.value)
