"""Record events, and create the jobs that follow from them."""

from collections.abc import Collection, Sequence

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.rules.events import Event, job_event
from vivavoce_orchestrator.core.jobs.rules.job import Job


async def announce(ctx: Context, events: Sequence[Event]) -> None:
    """Append events to the feed, and create the jobs that follow from them.

    It is safe to repeat, and the caller must repeat it after a crash.
    """
    if not events:
        return
    await ctx.store.events.append(events)
    followers = [each for feature in ctx.features.values() for each in feature.followers]
    jobs = [job for follower in followers for job in await follower(ctx, events)]
    await ctx.store.jobs.insert_each(jobs)
    ctx.signals.moved(jobs)
    for event in events:
        ctx.signals.changed(event.tenant_id)


async def announce_finished(ctx: Context, jobs: Collection[Job]) -> None:
    """Raise the events of marked jobs that are not steps, and clear their marks."""
    await announce(ctx, [event for job in jobs if (event := job_event(job))])
    await ctx.store.jobs.unmark(jobs)
