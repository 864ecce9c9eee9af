"""How one part of a process wakes another. Polling covers other replicas and missed signals."""

import asyncio
import math
import time
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakValueDictionary

from vivavoce_orchestrator.core.jobs.rules.job import Job, State
from vivavoce_orchestrator.core.jobs.rules.queues import Catalog

POLL_SECONDS = 0.5


class Signals:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.analyzer_work = asyncio.Event()
        self.handler_work = asyncio.Event()
        self.delayed_work = asyncio.Event()
        self.finished_work = asyncio.Event()
        self.finished: list[Job] = []
        """Marked jobs, for the settler to take."""
        self.stopping = asyncio.Event()
        """Set at SIGTERM, so that replies which are being held end early."""
        self._watched: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    def moved(self, jobs: Iterable[Job]) -> None:
        """Wake whichever loops have something to do now that these jobs were written."""
        for job in jobs:
            on_broker = self._catalog.queue(job.queue).on_broker
            (self.analyzer_work if on_broker else self.handler_work).set()
            if job.state is State.DELAYED:
                self.delayed_work.set()
            if job.marked:
                self.finished_work.set()
                self.finished.append(job)

    def changed(self, topic: str) -> None:
        """Wake those who watch this interview's id, or this tenant's for its feed."""
        if watched := self._watched.pop(topic, None):
            watched.set()

    def watch(self, topic: str) -> asyncio.Event:
        """Take this before reading and pass it to `next_look`, so no change falls between."""
        return self._watched.setdefault(topic, asyncio.Event())


async def next_look(change: asyncio.Event, deadline: float = math.inf) -> None:
    """Wait for the change, the next poll, or a time on the monotonic clock.

    All watchers poll together, in one query.
    """
    now = time.monotonic()
    with suppress(TimeoutError):
        async with asyncio.timeout(min(POLL_SECONDS - now % POLL_SECONDS, deadline - now)):
            await change.wait()
