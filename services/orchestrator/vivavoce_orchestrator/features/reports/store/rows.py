"""The queries behind the reports."""

from collections.abc import AsyncIterator
from typing import Any

import pymongo

from vivavoce_common.contracts.results import SECONDS
from vivavoce_orchestrator.core.interviews.store.interviews import Interviews
from vivavoce_orchestrator.core.jobs.rules.job import FINISHED, State
from vivavoce_orchestrator.core.jobs.store.jobs import Jobs
from vivavoce_orchestrator.features.reports.rules import Order, Row
from vivavoce_orchestrator.infra.database import Collection, Database, Document, aggregate

BATCH = 1000
TOTALS_SECONDS = 300
"""Totals read every record of their period."""


_POSSIBLE_DURATIONS = {
    "$filter": {
        "input": "$videos.measures.duration_seconds",
        "cond": {
            "$and": [{"$gte": ["$$this", SECONDS.lowest]}, {"$lte": ["$$this", SECONDS.highest]}]
        },
    }
}
"""Format 1 stored durations unchecked."""


class ReportRows:
    def __init__(self, database: Database) -> None:
        self._interviews = database[Interviews.name]
        self._jobs = database[Jobs.name]

    async def interview_ids(self, order: Order) -> AsyncIterator[list[str]]:
        """Oldest first, a batch at a time."""
        where = {**_covered(order), "erasure_id": None}
        oldest_first = [("created_at", 1), ("_id", 1)]
        found = self._interviews.find(where, ["_id"], sort=oldest_first, batch_size=BATCH)
        while batch := await found.to_list(BATCH):
            yield [interview["_id"] for interview in batch]

    async def usage(self, order: Order) -> list[Row]:
        totals = {
            "interviews": {"$sum": 1},
            "completedInterviews": _count({"$eq": ["$status", "completed"]}),
            "videos": {"$sum": {"$size": "$videos"}},
            "mediaSeconds": {"$sum": {"$sum": _POSSIBLE_DURATIONS}},
        }
        where = {**_covered(order), "erasure_id": None}
        return await _group(self._interviews, where, "tenantId", "$tenant_id", totals)

    async def queues(self, order: Order) -> list[Row]:
        wait, run = _seconds("$run_at", "$started_at"), _seconds("$started_at", "$finished_at")
        totals = {
            "jobs": {"$sum": 1},
            **{state.value: _count({"$eq": ["$state", state]}) for state in FINISHED},
            "retried": _count({"$gt": ["$attempts", 1]}),
            "meanWaitSeconds": {"$avg": wait},
            "maxWaitSeconds": {"$max": wait},
            "meanRunSeconds": {"$avg": run},
            "maxRunSeconds": {"$max": run},
        }
        return await _group(self._jobs, _covered(order), "queue", "$queue", totals)


def _covered(order: Order) -> Document:
    start = {"$gt": order.created_after} if order.created_after else {}
    tenant = {"tenant_id": order.scope} if order.scope else {}
    return {**tenant, "created_at": {**start, "$lte": order.created_before}}


def _count(condition: Document) -> Document:
    return {"$sum": {"$cond": [condition, 1, 0]}}


def _seconds(start: str, end: str) -> Document:
    """Of a completed job's last attempt, and null for any other job."""
    seconds = {"$divide": [{"$max": [0, {"$subtract": [end, start]}]}, 1000]}
    return {"$cond": [{"$eq": ["$state", State.COMPLETED]}, seconds, None]}


async def _group(
    collection: Collection, where: Document, name: str, key: str, totals: dict[str, Any]
) -> list[Row]:
    rounded = {column: {"$round": [f"${column}", 3]} for column in totals}
    stages: list[Document] = [
        {"$match": where},
        {"$group": {"_id": key, **totals}},
        {"$sort": {"_id": 1}},
        {"$project": {"_id": False, name: "$_id", **rounded}},
    ]
    with pymongo.timeout(TOTALS_SECONDS):
        return await aggregate(collection, stages)
