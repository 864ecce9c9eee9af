"""The `usage` collection, and the steps that it may lack."""

from collections.abc import Collection
from datetime import date, datetime
from typing import NamedTuple

from pymongo import IndexModel, UpdateOne

from vivavoce_orchestrator.core.jobs.rules.counts import BEGINNING
from vivavoce_orchestrator.core.jobs.rules.job import State
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH
from vivavoce_orchestrator.core.jobs.store.jobs import Jobs
from vivavoce_orchestrator.features.usage.rules import Days, Entry, Sum
from vivavoce_orchestrator.infra.database import Database, aggregate
from vivavoce_orchestrator.infra.tables import Table

_BOOKMARK = {"_id": "usage_backfill"}


class Ledger(Table):
    """One document for each analysis. Nothing deletes one."""

    name = "usage"
    needs_eraser = False
    # It holds every field that a sum reads, so a sum fetches no document.
    indexes = (IndexModel(["tenant_id", "day", "analyzer", "milliseconds"]),)

    async def add(self, entries: Collection[Entry]) -> None:
        """Write those that are missing, and give a length to those that had none."""
        if entries:
            await self._collection.bulk_write(list(map(_upsert, entries)), ordered=False)

    async def known(self, ids: Collection[str]) -> set[str]:
        return set(await self._collection.distinct("_id", {"_id": {"$in": list(ids)}}))

    async def sums(self, tenant_id: str, days: Days) -> list[Sum]:
        between = {"$gte": days.first.isoformat(), "$lte": days.last.isoformat()}
        group = {
            "_id": {"day": "$day", "analyzer": "$analyzer"},
            "videos": {"$sum": 1},
            "unmeasured": {"$sum": {"$cond": [{"$isNumber": "$milliseconds"}, 0, 1]}},
            "milliseconds": {"$sum": "$milliseconds"},
        }
        rows = await aggregate(
            self._collection,
            [{"$match": {"tenant_id": tenant_id, "day": between}}, {"$group": group}],
        )
        return [
            Sum(date.fromisoformat((key := row.pop("_id"))["day"]), key["analyzer"], **row)
            for row in rows
        ]


def _upsert(entry: Entry) -> UpdateOne:
    fixed = {"tenant_id": entry.tenant_id, "day": entry.day.isoformat(), "analyzer": entry.analyzer}
    change = {"$setOnInsert": fixed, "$max": {"milliseconds": entry.milliseconds}}
    return UpdateOne({"_id": entry.id}, change, upsert=True)


class Completed(NamedTuple):
    job_id: str
    run: int
    interview_id: str
    finished_at: datetime


class CompletedSteps(Table):
    """Reads the core's jobs in the order of their ends, from a bookmark that replicas share."""

    name = Jobs.name
    needs_eraser = False

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._meta = database["meta"]

    async def since_bookmark(self, limit: int) -> list[Completed]:
        """The next completed analyses, starting with those that ended at the bookmark itself."""
        bookmark = await self._meta.find_one(_BOOKMARK)
        where = {
            "hidden": {"$in": [False, True]},  # So that the index of finished jobs applies.
            "state": State.COMPLETED,
            "finished_at": {"$gte": bookmark["at"] if bookmark else BEGINNING},
            "step.name": {"$nin": [None, FETCH]},
        }
        fields = ["run", "interview_id", "finished_at"]
        found = self._collection.find(where, fields, sort=[("finished_at", 1)], limit=limit)
        return [
            Completed(job["_id"], job["run"], job["interview_id"], job["finished_at"])
            for job in await found.to_list(None)
        ]

    async def move_bookmark(self, to: datetime) -> None:
        await self._meta.update_one(_BOOKMARK, {"$max": {"at": to}}, upsert=True)
