"""Analyses of a known length, and the usage that they come to."""

from tests.support.api import ok


def lasting(seconds):
    """A result that any analyzer may post."""
    return {"measurable": False, "reason": "no_speech", "durationSeconds": seconds}


async def usage(api, **query):
    return ok(await api.get("/api/v1/usage", params=query))


async def totals(api, **query):
    """Each analyzer's videos and seconds."""
    found = (await usage(api, **query))["totals"]
    return {name: (each["videos"], each["mediaSeconds"]) for name, each in found.items()}
