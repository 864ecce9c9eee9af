"""Read a tenant's events in order."""

import time

from vivavoce_common.contracts.interviews import Page
from vivavoce_common.contracts.jobs import EventResource
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.signals import next_change
from vivavoce_orchestrator.infra.tables import bad_cursor

_MAX_CURSOR_DIGITS = 18
"""More would not fit the database's integers."""


async def read_feed(
    ctx: Context, tenant_id: str, cursor: str | None, limit: int, seconds: float
) -> Page[EventResource]:
    """The events after the cursor, waiting that long for one. An empty page means no more yet."""
    number = _number(cursor)
    deadline = time.monotonic() + seconds
    while True:
        change = ctx.signals.watch(tenant_id)
        events = await ctx.store.events.after(tenant_id, number, limit)
        number = events[-1].number if events else number
        items = [event.resource() for event in events if event.data]
        if not items and len(events) == limit:
            continue
        if items or time.monotonic() >= deadline or ctx.signals.stopping.is_set():
            return Page(items=items, next_cursor=str(number))
        await next_change(change, deadline)


def _number(cursor: str | None) -> int:
    if not cursor:
        return 0
    if not cursor.isdecimal() or len(cursor) > _MAX_CURSOR_DIGITS:
        raise bad_cursor()
    return int(cursor)
