"""Background work. Every replica runs every loop, and guarded writes settle the races."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import Protocol

import structlog

from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.database import StoreError

log = structlog.get_logger()

PAUSE_AFTER_FAILURE_SECONDS = 1.0
LAST_RUN_SECONDS = 2.0
"""A run that is cut short loses nothing, but one that ends leaves nothing to be redone."""


class Loop(Protocol):
    async def run_once(self, now: datetime) -> float:
        """Do what is due, and say in how many seconds to look again."""


@asynccontextmanager
async def running(loops: Sequence[Loop]) -> AsyncIterator[None]:
    """Run each loop when it asks to be run, and sooner if it has a `wake` event that is set."""
    ended = asyncio.Event()
    wakes = {loop: getattr(loop, "wake", None) or asyncio.Event() for loop in loops}
    tasks = [asyncio.create_task(_repeat(loop, wake, ended)) for loop, wake in wakes.items()]
    try:
        yield
    finally:
        for event in (ended, *wakes.values()):
            event.set()
        await asyncio.wait(tasks, timeout=LAST_RUN_SECONDS)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def _repeat(loop: Loop, wake: asyncio.Event, ended: asyncio.Event) -> None:
    name, store_was_down = type(loop).__name__, False
    while not ended.is_set():
        wake.clear()
        try:
            seconds = await loop.run_once(clock.now())
        except StoreError as error:
            if not store_was_down:
                log.warning("loop.store_down", loop=name, error=type(error).__name__)
            store_was_down = True
            await asyncio.sleep(PAUSE_AFTER_FAILURE_SECONDS)
        except Exception:
            log.exception("loop.failed", loop=name)
            await asyncio.sleep(PAUSE_AFTER_FAILURE_SECONDS)
        else:
            store_was_down = False
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await wake.wait()
