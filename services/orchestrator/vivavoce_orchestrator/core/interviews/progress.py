"""Follow an interview as it changes, from any replica."""

import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import find_interview, show_without_results
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.signals import next_look
from vivavoce_orchestrator.infra import clock, exact_json
from vivavoce_orchestrator.infra.records import derived_id

REFRESH_SECONDS = 5
"""A step's `waitingReason` can change with no write, so a still interview is shown again."""

_RESULTS = {"videos": {"__all__": {"results"}}}


class Snapshot(NamedTuple):
    """The whole state, so that whoever missed some needs only the latest."""

    id: str
    """The same for the same state, on every replica."""
    text: str
    ended: bool


async def snapshot(ctx: Context, interview: Interview) -> Snapshot:
    [resource] = await show_without_results(ctx, [interview], clock.now())
    state = resource.model_dump(exclude=_RESULTS)
    # The estimate moves with the clock alone, which is no news.
    digest = derived_id(str(resource.version), exact_json.encode(state | {"estimatedFinishAt": 0}))
    return Snapshot(digest, exact_json.encode(state), resource.status != "processing")


async def follow(ctx: Context, tenant_id: str, interview_id: str) -> AsyncIterator[Snapshot]:
    """Yield a snapshot at each change, until the interview ends or this replica stops.

    Raises NotFoundError once the interview is erased.
    """
    shown, refresh_at = None, 0.0
    while not ctx.signals.stopping.is_set():
        change = ctx.signals.watch(interview_id)
        interview = await find_interview(ctx, tenant_id, interview_id)
        writes = (interview.version, await ctx.store.progress.writes(interview_id))
        if writes != shown or time.monotonic() >= refresh_at:
            shown, refresh_at = writes, time.monotonic() + REFRESH_SECONDS
            yield (latest := await snapshot(ctx, interview))
            if latest.ended:
                return
        await next_look(change)
