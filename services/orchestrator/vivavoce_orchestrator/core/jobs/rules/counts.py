"""Counts of jobs. Old finished ones are counted in stretches, once, and the rest on each read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from vivavoce_common.contracts.interviews import JobStatus
from vivavoce_common.contracts.operations import StatusFilter
from vivavoce_orchestrator.core.jobs.rules.job import HELD, STATUS, Job, Line, State

BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)
END = datetime(9999, 1, 1, tzinfo=UTC)


class Selection(NamedTuple):
    """A filter of jobs by tenant and queue. None matches all."""

    tenant_id: str | None = None
    queue: str | None = None

    def holds(self, line: Line) -> bool:
        return self.tenant_id in (None, line.tenant_id) and self.queue in (None, line.queue)


def states_of(status: StatusFilter) -> list[State]:
    statuses = {"pending": ("waiting", "delayed"), "processing": ("active",)}.get(status, (status,))
    return [state for state in State if not status or STATUS[state] in statuses]


class Count(NamedTuple):
    """Jobs of one line in one state. Only finished ones have the times."""

    line: Line
    state: State
    jobs: int
    milliseconds: int = 0
    last_finished_at: datetime | None = None


def merged(counts: Iterable[Count]) -> list[Count]:
    """Sum the counts by line and state."""
    alike: defaultdict[tuple[Line, State], list[Count]] = defaultdict(list)
    for count in counts:
        alike[count.line, count.state].append(count)
    sums = {key: Counts(rows) for key, rows in alike.items()}
    return [Count(*key, s.jobs, s.milliseconds, s.last_finished_at) for key, s in sums.items()]


@dataclass(frozen=True)
class Counts:
    rows: Sequence[Count]

    def of(self, selection: Selection) -> "Counts":
        return Counts([row for row in self.rows if selection.holds(row.line)])

    def in_state(self, *states: State) -> "Counts":
        return Counts([row for row in self.rows if row.state in states])

    def with_status(self, *statuses: JobStatus) -> int:
        return sum(row.jobs for row in self.rows if STATUS[row.state] in statuses)

    @property
    def jobs(self) -> int:
        return sum(row.jobs for row in self.rows)

    @property
    def milliseconds(self) -> int:
        return sum(row.milliseconds for row in self.rows)

    @property
    def last_finished_at(self) -> datetime | None:
        return max(filter(None, (row.last_finished_at for row in self.rows)), default=None)


class Stretch(NamedTuple):
    """The jobs that finished from `start` up to, but not at, `end`."""

    start: datetime
    end: datetime


def uncounted(counted: Iterable[Stretch]) -> list[Stretch]:
    """All time outside these stretches, which are in order and do not overlap."""
    edges = [Stretch(BEGINNING, BEGINNING), *counted, Stretch(END, END)]
    return [Stretch(a.end, b.start) for a, b in pairwise(edges) if a.end < b.start]


def former_ends(job: Job) -> list[datetime]:
    """Return the earlier finishing times of a job that may just have been retried."""
    if job.run == 1 or job.state in (*HELD, State.COMPLETED):
        return []
    return [ended.at for ended, entry in pairwise(job.log) if entry.event == "retried"]
