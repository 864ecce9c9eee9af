"""Run coroutines together, and keep the first that ends."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

Value = TypeVar("Value")


async def first(*rivals: Coroutine[Any, Any, Value]) -> Value:
    """The outcome of whichever ends first, once the others are cancelled and have cleaned up.

    In a tie the earliest listed wins.
    """
    tasks = [asyncio.create_task(rival) for rival in rivals]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return next(task for task in tasks if task in done).result()
