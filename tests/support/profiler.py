"""Which queries MongoDB answered the slow way."""

import contextlib

GROWING = ("jobs", "interviews", "events", "media")


def collection_scans(database):
    """A list that, after the block, holds each scan of a collection that grows with the work."""
    growing = [f"{database.name}.{name}" for name in GROWING]
    return _profiled(database, {"planSummary": "COLLSCAN", "ns": {"$in": growing}})


def disk_spills(database):
    """A list that, after the block, holds each query that wrote a temporary table."""
    return _profiled(database, {"usedDisk": True})


def wide_index_scans(database, keys):
    """A list that, after the block, holds each query that examined more index keys than this."""
    return _profiled(database, {"keysExamined": {"$gt": keys}})


@contextlib.contextmanager
def _profiled(database, where):
    commands = []
    database.command("profile", 1, filter=where)
    try:
        yield commands
    finally:
        database.command("profile", 0, filter="unset")
    commands += [entry["command"] for entry in database["system.profile"].find()]
