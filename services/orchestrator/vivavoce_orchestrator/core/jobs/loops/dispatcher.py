"""Hands waiting jobs to analyzers or handlers when they have room, fairly and within the limits."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.rules import fair_dispatch, lifecycle
from vivavoce_orchestrator.core.jobs.rules.fair_dispatch import Hold, Limits
from vivavoce_orchestrator.core.jobs.rules.forecast import Pause, QueueState, is_paused
from vivavoce_orchestrator.core.jobs.rules.job import Job, Line, State

BACKLOG_SECONDS = 0.5
"""With work held back, room can also come from another replica, or from a worker that joins."""
FOLLOW_UP_SECONDS = 0.02
"""After a dispatch: long enough for idle workers to take their messages and so ask for more."""


class Capacity(NamedTuple):
    room: int
    workers: int


class Outlet(Protocol):
    """Where dispatched jobs go."""

    idle_seconds: float
    """Between looks while nothing waits."""

    def serves(self, queue: str) -> bool: ...

    async def capacity(self, queue: str, holds: Sequence[Hold]) -> Capacity | None:
        """Return how many more jobs the queue can take, or None while the outlet cannot be
        reached.
        """

    def prepare(self, job: Job, now: datetime) -> Job:
        """The transition to record before the job is sent."""

    async def send(self, jobs: Sequence[Job]) -> None: ...

    async def withdraw(self, queue: str) -> None:
        """Drop what was sent for this queue and has not been taken."""


class Dispatcher:
    def __init__(self, ctx: Context, outlet: Outlet, wake: asyncio.Event) -> None:
        self.wake = wake
        self._ctx = ctx
        self._outlet = outlet
        self._last_served: defaultdict[str, str] = defaultdict(str)

    async def run_once(self, now: datetime) -> float:
        lines, holds = await self._read_queues()
        for idle in filter(
            self._outlet.serves, set(self._ctx.observations.queue_states) - set(lines)
        ):
            del self._ctx.observations.queue_states[idle]
        if not lines:
            return self._outlet.idle_seconds

        store = self._ctx.store
        tenant_ids = {line.tenant_id for queue in lines.values() for line in queue}
        pauses, tenants, capacities = await asyncio.gather(
            store.pauses.all(),
            store.tenants.get_many(tenant_ids),
            asyncio.gather(*(self._outlet.capacity(queue, holds[queue]) for queue in lines)),
        )
        plans = {tenant.id: tenant.plan for tenant in tenants.values()}
        limits: dict[str, Limits] = {}
        shares: dict[str, int] = {}
        for queue, capacity in zip(lines, capacities, strict=True):
            running = [
                line for line in lines[queue] if not is_paused(pauses, queue, line.tenant_id)
            ]
            limits[queue] = Limits.of(self._ctx.catalog.queue(queue), running, plans, holds[queue])
            self._ctx.observations.queue_states[queue] = _queue_state(
                capacity, limits[queue], pauses
            )
            await self._recall_paused(queue, holds[queue], pauses)
            if capacity:
                shares |= fair_dispatch.share(
                    limits[queue], capacity.room, self._last_served[queue]
                )

        chosen, rate_wait = await self._choose(shares, limits)
        sent = await store.jobs.save_many(self._outlet.prepare(job, now) for job in chosen)
        await self._outlet.send(sent)
        return FOLLOW_UP_SECONDS if chosen else rate_wait

    async def _read_queues(self) -> tuple[dict[str, list[Line]], dict[str, list[Hold]]]:
        """The waiting lines and the holds of each queue that has a job still to start."""
        jobs = self._ctx.store.jobs
        waiting, held = await asyncio.gather(jobs.waiting_lines(), jobs.holds())
        lines: dict[str, list[Line]] = {}
        holds: defaultdict[str, list[Hold]] = defaultdict(list)
        for line in waiting:
            lines.setdefault(line.queue, []).append(line)
        for hold in held:
            queue = Line.parse(hold.line).queue
            holds[queue].append(hold)
            if hold.state is State.DISPATCHED:
                lines.setdefault(queue, [])
        return {queue: lines[queue] for queue in lines if self._outlet.serves(queue)}, holds

    async def _choose(
        self, shares: Mapping[str, int], limits: Mapping[str, Limits]
    ) -> tuple[list[Job], float]:
        """The jobs to dispatch, and the seconds to wait if a limit let none through."""
        fronts: dict[str, dict[str, list[Job]]] = defaultdict(dict)
        for job in await self._ctx.store.jobs.heads(shares):
            fronts[job.queue].setdefault(job.line, []).append(job)
        chosen: list[Job] = []
        rate_wait = BACKLOG_SECONDS
        for queue, front in fronts.items():
            jobs = fair_dispatch.interleave(front.values())
            if rate := self._ctx.catalog.queue(queue).rate:
                named = {f"{job.id}/{job.dispatch}": job for job in jobs}
                grant = await self._ctx.store.rates.take(f"queue/{queue}", rate, list(named))
                jobs = [named[name] for name in grant.granted]
                rate_wait = min(rate_wait, max(grant.retry_after, FOLLOW_UP_SECONDS))
            if jobs:
                self._last_served[queue] = jobs[-1].line
            chosen += fair_dispatch.seat(jobs, limits[queue])
        return chosen, rate_wait

    async def _recall_paused(
        self, queue: str, holds: Sequence[Hold], pauses: Collection[Pause]
    ) -> None:
        """Take back the dispatched jobs of a paused queue that no worker has started."""
        paused = [
            hold.job_id
            for hold in holds
            if hold.state is State.DISPATCHED
            and is_paused(pauses, queue, Line.parse(hold.line).tenant_id)
        ]
        if paused:
            jobs = await self._ctx.store.jobs.get_many(paused)
            await self._ctx.store.jobs.save_many(map(lifecycle.recall, jobs.values()))
            if is_paused(pauses, queue, None):
                await self._outlet.withdraw(queue)


def _queue_state(
    capacity: Capacity | None, limits: Limits, pauses: Collection[Pause]
) -> QueueState:
    return QueueState(
        reachable=capacity is not None,
        workers=capacity.workers if capacity else 0,
        running=len(limits.holds),
        full=limits.full,
        full_lines={line for line, free in limits.free(1).items() if not free},
        pauses=pauses,
    )
