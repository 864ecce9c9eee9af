"""Choose the next jobs to dispatch, taking the lines of a queue in rotation within their limits."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count, zip_longest
from typing import NamedTuple, TypeVar

from vivavoce_orchestrator.core.jobs.rules.job import Job, Line, State
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.core.tenants.rules.tenants import Plan

LOOKAHEAD_SECONDS = 0.25
"""The broker holds this much work, at the present pace, beyond one message for each worker."""
MAX_UNSTARTED_PER_WORKER = 256
"""Keeps a worker that sets no prefetch from swallowing the backlog."""


Item = TypeVar("Item")


class Hold(NamedTuple):
    """What the dispatcher needs to know of a dispatched or active job."""

    job_id: str
    line: str
    state: State
    slot: int | None
    queue_slot: int | None


@dataclass(frozen=True)
class Limits:
    """The concurrency limits of one queue, and what is held against them."""

    overall: int | None
    per_line: Mapping[str, int | None]
    holds: Sequence[Hold]

    @classmethod
    def of(
        cls, queue: Queue, lines: Iterable[Line], plans: Mapping[str, Plan], holds: Sequence[Hold]
    ) -> "Limits":
        shared = queue.concurrency if queue.concurrency_per_line else None
        per_line: dict[str, int | None] = {}
        for line in lines:
            plan = None if queue.exempt_from_plans else plans.get(line.tenant_id)
            limits = (shared, plan.concurrency if plan else None)
            per_line[str(line)] = min(filter(None, limits), default=None)
        return cls(None if queue.concurrency_per_line else queue.concurrency, per_line, holds)

    @property
    def full(self) -> bool:
        return self.overall is not None and len(self.holds) >= self.overall

    def free(self, most: int) -> dict[str, int]:
        """How many more jobs each line may hold, up to `most`."""
        held = Counter(hold.line for hold in self.holds)
        return {
            line: most if limit is None else min(most, max(0, limit - held[line]))
            for line, limit in self.per_line.items()
        }


def window(ready: int, workers: int, unstarted: int, jobs_per_second: float) -> int:
    """How many more messages the broker should be given. The rest wait where turns are taken."""
    workers = max(workers, 1)
    wanted = workers + round(jobs_per_second * LOOKAHEAD_SECONDS) - ready
    return max(0, min(wanted, workers * MAX_UNSTARTED_PER_WORKER - unstarted))


def share(limits: Limits, room: int, last_served: str) -> dict[str, int]:
    """Deal out `room` one job at a time, starting with the line after the one last served."""
    if limits.overall is not None:
        room = min(room, limits.overall - len(limits.holds))
    free = limits.free(room)
    in_turn = sorted(free, key=lambda line: (line <= last_served, line))
    deals = interleave([[line] * free[line] for line in in_turn])
    return Counter(deals[: max(room, 0)])


def interleave(lines: Iterable[Sequence[Item]]) -> list[Item]:
    """The first of each line, then the second of each, and so on."""
    return [item for turn in zip_longest(*lines) for item in turn if item is not None]


def seat(jobs: Iterable[Job], limits: Limits) -> list[Job]:
    """Give each job a free numbered slot. A unique index refuses the loser of a race for one."""
    overall = _free_slots({hold.queue_slot for hold in limits.holds})
    per_line = {
        line: _free_slots({hold.slot for hold in limits.holds if hold.line == line})
        for line, limit in limits.per_line.items()
        if limit is not None
    }
    return [
        job.but(
            slot=next(per_line[job.line]) if job.line in per_line else None,
            queue_slot=None if limits.overall is None else next(overall),
        )
        for job in jobs
    ]


def lost(dispatched: Iterable[Job], ready: int, before: datetime) -> list[Job]:
    """The jobs dispatched before that time whose message cannot be among the ready ones.

    A queue is first in, first out, so its ready messages are those of the newest dispatches.
    """
    newest_first = sorted(dispatched, key=lambda job: job.dispatched_at or before, reverse=True)
    return [job for job in newest_first[ready:] if (job.dispatched_at or before) <= before]


def _free_slots(taken: Collection[int | None]) -> Iterator[int]:
    return (slot for slot in count() if slot not in taken)
