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


class Topics:
    """The things that callers are waiting on, by id."""

    def __init__(self) -> None:
        self._watched: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    def __bool__(self) -> bool:
        return bool(self._watched)

    def watch(self, topic: str) -> asyncio.Event:
        """Take this before reading and wait on it afterwards, so no change falls between."""
        return self._watched.setdefault(topic, asyncio.Event())

    def changed(self, topic: str) -> None:
        if watched := self._watched.pop(topic, None):
            watched.set()

    def all_changed(self) -> None:
        for topic in list(self._watched):
            self.changed(topic)


class Work(asyncio.Event):
    """Wakes a dispatcher."""

    backlog = True
    """Jobs were waiting at its last look, so it also wants to hear of room."""


class Signals:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.analyzer_work = Work()
        self.handler_work = Work()
        self.delayed_work = asyncio.Event()
        self.finished_work = asyncio.Event()
        self.finished: list[Job] = []
        """Marked jobs, for the settler to take."""
        self.stopping = asyncio.Event()
        """Set at SIGTERM, so that replies which are being held end early."""
        self.outcomes = Topics()
        """An interview's id changes with the interview, and a tenant's with its feed."""
        self.progress = Topics()
        """An interview's id changes with any of its jobs too."""

    def moved(self, jobs: Iterable[Job]) -> None:
        """Wake whichever loops have something to do now that these jobs were written."""
        for job in jobs:
            on_broker = self._catalog.queue(job.queue).on_broker
            work = self.analyzer_work if on_broker else self.handler_work
            if job.state is State.WAITING or work.backlog:
                work.set()
            if job.state is State.DELAYED:
                self.delayed_work.set()
            if job.marked:
                self.finished_work.set()
                self.finished.append(job)

    def changed(self, topic: str) -> None:
        """Wake this replica's watchers at once, ahead of the lookouts."""
        self.outcomes.changed(topic)
        self.progress.changed(topic)

    def watch(self, topic: str) -> asyncio.Event:
        return self.outcomes.watch(topic)

    def release_watchers(self) -> None:
        self.outcomes.all_changed()
        self.progress.all_changed()


async def next_change(change: asyncio.Event, deadline: float) -> bool:
    """Wait for the change, or a time on the monotonic clock. Return whether the change came."""
    with suppress(TimeoutError):
        async with asyncio.timeout(deadline - time.monotonic()):
            await change.wait()
    return change.is_set()


async def next_look(change: asyncio.Event, deadline: float = math.inf) -> None:
    """Wait for the change or the next poll, on a topic that no lookout covers.

    All watchers poll together, in one query.
    """
    now = time.monotonic()
    await next_change(change, min(now + POLL_SECONDS - now % POLL_SECONDS, deadline))
