"""Keeps work on large JSON from holding up the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

THREAD_FROM_BYTES = 100_000
"""About ten minutes of speech. Less is parsed sooner than a thread would take it up."""


async def sized_work(size: int, work: Callable[[], T]) -> T:
    """Do work on this many bytes, in a thread if they are many."""
    return await asyncio.to_thread(work) if size >= THREAD_FROM_BYTES else work()
