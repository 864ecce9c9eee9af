"""A real web server on loopback, to play a platform's file store or its webhook endpoint."""

import asyncio
import contextlib
import inspect
import socket
from dataclasses import dataclass

import pytest
import uvicorn
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response

from tests.support.waiting import until


@dataclass(frozen=True)
class Seen:
    method: str
    path: str
    target: str
    """The path and query, exactly as they were sent."""
    headers: Headers
    body: bytes


class Web:
    def __init__(self, url):
        self.url = url
        self.seen = []
        self._replies = {}
        self.otherwise = Response(status_code=404)

    def serve(self, path, reply):
        """Give the URL of `reply`: bytes, a Response, or a function from `Seen` to either."""
        self._replies[path] = reply
        return self.url + path

    def requests_to(self, path):
        return [seen for seen in self.seen if seen.path == path]

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        target = (scope["raw_path"] + b"?" + scope["query_string"]).decode().removesuffix("?")
        seen = Seen(request.method, scope["path"], target, request.headers, await request.body())
        self.seen.append(seen)
        reply = self._replies.get(seen.path, self.otherwise)
        if callable(reply) and not isinstance(reply, Response):
            reply = reply(seen)
        if inspect.isawaitable(reply):
            reply = await reply
        await (reply if isinstance(reply, Response) else Response(reply))(scope, receive, send)


class _Server(uvicorn.Server):
    def capture_signals(self):
        return contextlib.nullcontext()


@contextlib.asynccontextmanager
async def web_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = Web(f"http://127.0.0.1:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            app, interface="asgi3", lifespan="off", log_config=None, timeout_graceful_shutdown=0
        )
        server = _Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield app
        finally:
            server.should_exit = True
            await serving


@pytest.fixture
async def web():
    async with web_server() as server:
        yield server
