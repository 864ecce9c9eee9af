"""Keeps work on large JSON, or on long lists, from holding up the event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

THREAD_FROM_BYTES = 100_000
"""About ten minutes of speech. Less is parsed sooner than a thread would take it up."""
TURN_SECONDS = 0.005
"""As long as Python lets a thread run before another."""


async def sized_work(size: int, work: Callable[[], T]) -> T:
    """Do work on this many bytes, in a thread if they are many."""
    return await asyncio.to_thread(work) if size >= THREAD_FROM_BYTES else work()


async def in_turns(items: Iterable[T]) -> AsyncIterator[T]:
    """Give the items, and let other tasks run whenever the work on them has taken a turn."""
    began = time.perf_counter()
    for item in items:
        yield item
        if time.perf_counter() - began > TURN_SECONDS:
            await asyncio.sleep(0)
            began = time.perf_counter()
