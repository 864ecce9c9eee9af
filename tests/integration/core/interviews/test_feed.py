"""The tenant's events, read with a cursor."""

import asyncio

from tests.support.api import ok, problem
from tests.support.waiting import PATIENCE_SECONDS, until


async def feed(api, **query):
    return ok(await api.get("/api/v1/events", params=query))


async def test_feed_pages_in_order_and_steps_over_erased_events(system):
    empty = await feed(system.api)
    assert empty["items"] == []
    interviews = [await system.api.submit() for _ in range(4)]
    for interview in interviews:
        await system.api.act(interview, "cancel")

    async def all_four():
        return len(items := (await feed(system.api))["items"]) == 4 and items

    events = await until(all_four)
    assert [event["data"]["interviewId"] for event in events] == [each["id"] for each in interviews]
    await system.ctx.store.events.blank_of([each["id"] for each in interviews[1:3]])

    first = await feed(system.api, cursor=empty["nextCursor"], limit=1)
    second = await feed(system.api, cursor=first["nextCursor"], limit=1)
    assert first["items"] + second["items"] == [events[0], events[3]]
    end = {"items": [], "nextCursor": second["nextCursor"]}
    assert await feed(system.api, cursor=second["nextCursor"]) == end
    assert (await feed(await system.tenant("stranger")))["items"] == []
    for cursor in ("x", "-1", "9" * 19):
        problem(await system.api.get(f"/api/v1/events?cursor={cursor}"), 422, "invalid_request")


async def test_held_reply_brings_an_event_from_another_replica(start_system):
    one, other = await start_system(), await start_system()
    held = asyncio.create_task(feed(other.api, wait=PATIENCE_SECONDS))
    interview = await one.api.act(await one.api.submit(), "cancel")
    [event] = (await held)["items"]
    assert (event["type"], event["data"]["interviewId"]) == ("interview.cancelled", interview["id"])
