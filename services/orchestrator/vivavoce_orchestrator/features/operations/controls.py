"""What an operator does to whole queues: stop, start, retry and clear. Each is audited."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from vivavoce_common.contracts.operations import Cleared, Outcome, Retried, StatusFilter
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews import change_interview
from vivavoce_orchestrator.core.jobs import attempts
from vivavoce_orchestrator.core.jobs.actions import retry_job
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.counts import Selection, states_of
from vivavoce_orchestrator.core.jobs.rules.forecast import Pause
from vivavoce_orchestrator.core.jobs.rules.job import FINISHED, Job, State
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.features.operations.rules.health import some_jobs
from vivavoce_orchestrator.features.operations.stats import queue_names, select
from vivavoce_orchestrator.features.operations.store.listing import Listing
from vivavoce_orchestrator.features.operations.store.overview import Overview
from vivavoce_orchestrator.infra.refusals import ConflictError, NotFoundError

RETRIES_AT_ONCE = 20

_UNSTARTED = (State.BLOCKED, State.DELAYED, State.WAITING, State.DISPATCHED)


async def stop(ctx: Context, caller: Caller, queue: str | None, now: datetime) -> Outcome:
    """Pause one queue or all. Running jobs finish, and submissions are still accepted."""
    selection = await _begin(ctx, caller, "queue.stop", queue, now)
    names = queue_names(ctx, await ctx.store[Overview].unfinished())
    await ctx.store.pauses.add(
        Pause(name, caller.scope) for name in ([selection.queue] if selection.queue else names)
    )
    _wake_dispatchers(ctx)
    return Outcome(message=f"Stopped {_named(selection)}. Running jobs will finish.")


async def start(ctx: Context, caller: Caller, queue: str | None, now: datetime) -> Outcome:
    """Resume one queue or all. An admin lifts every stop, and an operator only the tenant's own."""
    selection = await _begin(ctx, caller, "queue.start", queue, now)
    pauses = [p for p in await ctx.store.pauses.all() if selection.queue in (None, p.queue)]
    if lifted := [pause for pause in pauses if caller.scope in (None, pause.tenant_id)]:
        await ctx.store.pauses.remove(lifted)
    _wake_dispatchers(ctx)
    if held := sorted(p.queue for p in pauses if p.tenant_id is None and p not in lifted):
        message = f"An admin stopped {', '.join(held)} for all tenants. Only an admin can undo it."
        return Outcome(success=False, message=message)
    return Outcome(message=f"Started {_named(selection)}.")


async def retry_failed(
    ctx: Context, caller: Caller, queue: str | None, now: datetime, code: str | None = None
) -> Retried:
    """Start a new run of each listed dead letter, or of those with this error code."""
    selection = await _begin(ctx, caller, "queue.retry_failed", queue, now)
    found = retried = 0
    async for jobs in ctx.store[Listing].dead_letters(selection, code, now):
        # An interview's steps go back together, so that it ends once more and not once for each.
        together: defaultdict[str | None, list[Job]] = defaultdict(list)
        for job in jobs:
            together[job.interview_id if job.step else job.id].append(job)
        groups = list(together.values())
        for place in range(0, len(groups), RETRIES_AT_ONCE):
            some = groups[place : place + RETRIES_AT_ONCE]
            retried += sum(await asyncio.gather(*(_retry(ctx, group, now) for group in some)))
        found += len(jobs)
    message = f"Retried {some_jobs(retried)}."
    if skipped := found - retried:
        message += f" Skipped {some_jobs(skipped)} whose interview was cancelled or erased."
    return Retried(message=message, retried=retried, skipped=skipped)


async def clear(
    ctx: Context,
    caller: Caller,
    queue: str | None,
    now: datetime,
    *,
    status: StatusFilter = "",
    drop_waiting: bool = False,
) -> Cleared:
    """Take finished jobs off the lists and counts. Interviews and results stay as they are."""
    action = "queue.drop_waiting" if drop_waiting else "queue.clear"
    selection = await _begin(ctx, caller, action, queue, now)
    cancelled = await _drop_waiting(ctx, selection, now) if drop_waiting else 0
    states = [state for state in states_of(status) if state in FINISHED]
    cleared = await ctx.store[Listing].hide(selection, states, now)
    message = f"Cleared {some_jobs(cleared)}."
    if drop_waiting:
        message = f"Cancelled {some_jobs(cancelled)} that had not started. {message}"
    return Cleared(message=message, cleared=cleared, cancelled=cancelled)


async def _begin(
    ctx: Context, caller: Caller, action: str, queue: str | None, now: datetime
) -> Selection:
    caller.require("operator")
    selection = await select(ctx, caller.scope, queue)
    await audit(ctx, caller, action, selection.queue or "*", now)
    return selection


async def _retry(ctx: Context, jobs: Sequence[Job], now: datetime) -> int:
    first = jobs[0]
    try:
        if first.step and first.interview_id:
            ids = [job.id for job in jobs]
            await change_interview.retry(ctx, first.tenant_id, first.interview_id, now, only=ids)
        else:
            await retry_job(ctx, first, now)
    except (ConflictError, NotFoundError):
        return 0
    return len(jobs)


async def _drop_waiting(ctx: Context, selection: Selection, now: datetime) -> int:
    def drop(job: Job) -> Job:
        return lifecycle.cancel(job, now) if job.state in _UNSTARTED else job

    cancelled = 0
    async for jobs in ctx.store[Listing].created_by(selection, _UNSTARTED, now):
        ids = [job.id for job in jobs if ctx.catalog.queue(job.queue).droppable]
        written = await asyncio.gather(*(attempts.apply(ctx, job_id, drop) for job_id in ids))
        cancelled += sum(job.state is State.CANCELLED for job in written if job)
    return cancelled


def _wake_dispatchers(ctx: Context) -> None:
    ctx.signals.analyzer_work.set()
    ctx.signals.handler_work.set()


def _named(selection: Selection) -> str:
    whose = f" for the tenant {selection.tenant_id}" if selection.tenant_id else ""
    return f"{selection.queue or 'every queue'}{whose}"
