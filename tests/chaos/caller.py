"""Requests that are repeated until they are answered, whatever is down."""

import asyncio
import contextlib

import httpx

from tests.support.tus import BYTES, VERSION

TIMEOUT_SECONDS = 8
RETRY_SECONDS = 0.5
UPLOAD_PARTS = 3
IN_FLIGHT = 32
"""httpx's pool takes quadratic time over the requests that wait in it, so they wait outside."""


class RefusedError(Exception):
    """An answer that is neither a success nor a 503. No request of a run deserves one."""


class Caller:
    def __init__(self, api):
        self._api = api
        self._room = asyncio.Semaphore(IN_FLIGHT)
        self.repeats = 0

    async def call(self, method, path, key=None, **request):
        headers = {"Idempotency-Key": key} if key else {}
        return (await self.send(method, f"/api/v1{path}", headers=headers, **request)).json()

    async def send(self, method, url, again_on=(), also_good=(), **request):
        while True:
            with contextlib.suppress(httpx.TransportError):
                async with self._room:
                    reply = await self._api.request(method, url, timeout=TIMEOUT_SECONDS, **request)
                if reply.is_success or reply.status_code in also_good:
                    return reply
                if reply.status_code not in (httpx.codes.SERVICE_UNAVAILABLE, *again_on):
                    raise RefusedError(f"{method} {url} gave {reply.status_code} {reply.text}")
            self.repeats += 1
            await asyncio.sleep(RETRY_SECONDS)

    async def read_until(self, path, condition):
        while not condition(found := await self.call("GET", path)):  # noqa: ASYNC110 - it polls
            await asyncio.sleep(RETRY_SECONDS)
        return found

    async def upload_in_parts(self, link, content):
        """As a tus client does: a part whose reply was lost is refused, and the offset is asked."""
        created = await self.send(
            "POST", link, headers=VERSION | {"Upload-Length": str(len(content))}
        )
        url, offset, size = created.headers["Location"], 0, len(content) // UPLOAD_PARTS + 1
        while offset < len(content):
            reply = await self.send(
                "PATCH",
                url,
                again_on=[httpx.codes.LOCKED],
                also_good=[httpx.codes.CONFLICT],
                headers=VERSION | BYTES | {"Upload-Offset": str(offset)},
                content=content[offset : offset + size],
            )
            if not reply.is_success:
                reply = await self.send("HEAD", url, again_on=[httpx.codes.LOCKED], headers=VERSION)
            offset = int(reply.headers["Upload-Offset"])
