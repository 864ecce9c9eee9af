"""Stock Firefox from conda-forge, through geckodriver. Playwright drives only its own build."""

import asyncio
from contextlib import asynccontextmanager

import httpx
import pytest

from tests.support.waiting import PATIENCE_SECONDS, until
from vivavoce.stack.programs import install

ENTER, ESCAPE = "\ue007", "\ue00c"


class Firefox:
    """One window. Clicks and keys are real input, as a person's are."""

    def __init__(self, session):
        self._session = session

    async def goto(self, url):
        await self._call("url", url="about:blank")
        await self._call("url", url=url)

    async def click(self, selector):
        found = await self._call("element", using="css selector", value=selector)
        await self._call(f"element/{next(iter(found.values()))}/click")

    async def type(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        await self._call("actions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    async def evaluate(self, expression):
        """In it, `$` finds an element and `video` is the first player."""
        names = "const $ = s => document.querySelector(s), video = $('video');"
        return await self._call("execute/sync", script=f"{names} return {expression}", args=[])

    async def expect(self, expression):
        try:
            await until(lambda: self.evaluate(f"Boolean({expression})"))
        except AssertionError:
            state = "[video?.currentTime, video?.error?.message, $('.player')?.innerText]"
            pytest.fail(f"still false: {expression}; the player has {await self.evaluate(state)}")

    async def _call(self, path, **body):
        return _value(await self._session.post(path, json=body))


@asynccontextmanager
async def open_firefox():
    programs = await asyncio.to_thread(install, ["firefox", "geckodriver"]) / "bin"
    options = {"binary": str(programs / "FirefoxApp/firefox"), "args": ["-headless"]}
    driver = await asyncio.create_subprocess_exec(
        programs / "geckodriver", "--port=0", "--log=info", stdout=asyncio.subprocess.PIPE
    )
    try:
        address = (await driver.stdout.readline()).split()[-1].decode()
        async with httpx.AsyncClient(timeout=PATIENCE_SECONDS, trust_env=False) as http:
            wanted = {"capabilities": {"alwaysMatch": {"moz:firefoxOptions": options}}}
            started = _value(await http.post(f"http://{address}/session", json=wanted))
            http.base_url = session = f"http://{address}/session/{started['sessionId']}"
            try:
                yield Firefox(http)
            finally:
                await http.delete(session)
    finally:
        driver.terminate()
        await driver.communicate()


def _value(reply):
    assert reply.is_success, reply.text
    return reply.json()["value"]
