"""Probes and metrics over HTTP, for an analyzer."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest


async def serve_health(
    host: str, port: int, is_ready: Callable[[], bool], registry: CollectorRegistry
) -> asyncio.Server:
    """Serve from the caller's event loop, so that `/healthz` goes silent if that loop is stuck."""

    async def answer(request: web.BaseRequest) -> web.Response:
        match request.path:
            case "/metrics":
                headers = {"Content-Type": CONTENT_TYPE_LATEST}
                return web.Response(body=generate_latest(registry), headers=headers)
            case "/readyz" if not is_ready():
                return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="not ready\n")
            case "/healthz" | "/readyz":
                return web.Response(text="ok\n")
        return web.Response(status=HTTPStatus.NOT_FOUND, text="try /healthz, /readyz or /metrics\n")

    server = web.Server(answer, access_log=None)
    return await asyncio.get_running_loop().create_server(server, host, port)
