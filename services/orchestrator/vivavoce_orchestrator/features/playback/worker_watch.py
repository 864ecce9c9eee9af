"""Watches for a playback worker, so that an installation with none gets no jobs for it."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from vivavoce_common.contracts.playback import PLAYBACK
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.playback.store import PlaybackJobs
from vivavoce_orchestrator.infra.broker import BrokerError

INTERVAL_SECONDS = 2.0
ASK_SECONDS = 1.0
"""A page that is being opened waits no longer for a broker that hangs."""
GONE_AFTER = timedelta(minutes=10)
"""A worker that is away for less is restarting, so jobs are still made and kept for it."""


class WorkerWatch:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._seen_at: datetime | None = None
        self._missing_since: datetime | None = None

    def expects_worker(self, now: datetime) -> bool:
        return self._seen_at is not None and now - self._seen_at < GONE_AFTER

    async def has_worker(self, now: datetime) -> bool:
        """Ask RabbitMQ whether a worker is connected at this moment."""
        if not self._ctx.catalog.queue(PLAYBACK).optional:
            return False  # An operator's own analyzer has the name.
        with suppress(BrokerError, TimeoutError):
            if (await asyncio.wait_for(self._ctx.broker.depth(PLAYBACK), ASK_SECONDS)).workers:
                self._seen_at, self._missing_since = now, None
                return True
            self._missing_since = self._missing_since or now
        return False

    async def run_once(self, now: datetime) -> float:
        """Delete the jobs of workers that are gone. Asking for a video makes its job again."""
        await self.has_worker(now)
        if self._missing_since and now - self._missing_since >= GONE_AFTER:
            await self._ctx.store[PlaybackJobs].delete_unstarted()
            self._missing_since = None
        return INTERVAL_SECONDS
