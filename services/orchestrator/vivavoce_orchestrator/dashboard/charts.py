"""The geometry of the charts, in percent of their width and height. Templates draw it as SVG."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Literal, NamedTuple

from vivavoce_orchestrator.core.jobs.rules.job import Job, State

MAX_TICKS = 5
_ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200)
_DAY_SECONDS = 86_400

SpanKind = Literal["waiting", "active", "completed", "failed", "cancelled"]


class Span(NamedTuple):
    """A wait or an attempt. An attempt is named for how it ended."""

    kind: SpanKind
    start: datetime
    end: datetime


class Axis(NamedTuple):
    """From zero to `end`, with a tick at each `step`."""

    end: float
    step: float

    def percent(self, value: float) -> float:
        return round(100 * min(max(value / self.end, 0), 1), 2)

    @property
    def ticks(self) -> list[float]:
        return [place * self.step for place in range(round(self.end / self.step) + 1)]


def count_axis(highest: float) -> Axis:
    return _axis(highest, _round_numbers())


def time_axis(seconds: float) -> Axis:
    days = (_DAY_SECONDS * number for number in _round_numbers())
    return _axis(seconds, (step for steps in (_ROUND_SECONDS, days) for step in steps))


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))


def _axis(highest: float, steps: Iterable[int]) -> Axis:
    step = next(step for step in steps if step * MAX_TICKS >= highest)
    return Axis(max(-(-highest // step), 1) * step, step)


def spans_of(job: Job, now: datetime) -> list[Span]:
    """Turn a job's log into waits and attempts.

    The time for which it lay finished before a retry is left out.
    """
    spans: list[Span] = []
    since, running = job.created_at, False
    for entry in job.log:
        if entry.event == "completed" and not running and job.started_at:
            # A worker that never asked for the video left no entry for its start.
            spans.append(Span("waiting", since, max(job.started_at, since)))
            since, running = spans[-1].end, True
        if entry.event == "failed" or entry.event == "completed":
            spans.append(Span(entry.event if running else "waiting", since, entry.at))
        elif entry.event != "retried":
            spans.append(Span("cancelled" if running else "waiting", since, entry.at))
        since, running = entry.at, entry.event == "started"
    if not job.finished:
        spans.append(Span("active" if job.state is State.ACTIVE else "waiting", since, now))
    return [span for span in spans if span.kind != "waiting" or span.end > span.start]


class Timeline(NamedTuple):
    """An interview's steps on one axis, which starts when it was submitted."""

    start: datetime
    axis: Axis
    spans: dict[str, list[Span]]
    """By the id of the job."""

    def place(self, span: Span) -> tuple[float, float]:
        """Return a span's left edge and width, in percent."""
        left, right = (self.axis.percent((t - self.start).total_seconds()) for t in span[1:])
        return left, round(right - left, 2)


def timeline_of(start: datetime, steps: Sequence[Job], now: datetime) -> Timeline:
    spans = {job.id: spans_of(job, now) for job in steps}
    end = max((span.end for each in spans.values() for span in each), default=start)
    return Timeline(start, time_axis((end - start).total_seconds()), spans)
