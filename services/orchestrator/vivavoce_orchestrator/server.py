"""Run the orchestrator: wait for MongoDB, serve, and stop in good order."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
import uvicorn
from fastapi import FastAPI

from vivavoce_orchestrator.app import build_api, run_loops
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.tenants.access import bootstrap
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.database import StoreError

log = structlog.get_logger()

KEEP_ALIVE_SECONDS = 75
"""Longer than load balancers keep an idle connection, so that they close it first."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The process has more to stop than this server, so `__main__` takes the signals.


async def serve(ctx: Context, listener: socket.socket, api: FastAPI | None = None) -> None:
    """Serve requests and run the loops until `ctx.signals.stopping` is set.

    `api` is an application that was built earlier and is not being served.
    """
    api = api or build_api()
    api.state.ctx = ctx
    config = uvicorn.Config(
        api,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=max(1, round(ctx.settings.grace_seconds)),
    )
    server = _Server(config)
    try:
        if await _prepare(ctx):
            async with run_loops(ctx), asyncio.TaskGroup() as tasks:
                tasks.create_task(server.serve([listener]))
                log.info("orchestrator.started", port=listener.getsockname()[1])
                await ctx.signals.stopping.wait()
                ctx.signals.release_watchers()
                server.should_exit = True
    finally:
        await asyncio.gather(ctx.broker.close(), ctx.outbound.aclose(), ctx.on_exit.aclose())
        ctx.store.close()
    log.info("orchestrator.stopped")


async def _prepare(ctx: Context) -> bool:
    """Wait for MongoDB, migrate it and create the first tenant.

    Return False if told to stop first.
    """
    while not ctx.signals.stopping.is_set():
        try:
            await ctx.store.prepare()
            await bootstrap(ctx, clock.now())
        except StoreError as error:
            log.warning("orchestrator.waiting_for_mongodb", error=str(error)[:300])
            with suppress(TimeoutError):
                await asyncio.wait_for(ctx.signals.stopping.wait(), 0.5)
        else:
            return True
    return False
