"""The `erasures` collection, and what an erasure needs to know of the others."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pymongo import IndexModel

from vivavoce_orchestrator.core.interviews.store.events import Events
from vivavoce_orchestrator.core.interviews.store.interviews import Interviews
from vivavoce_orchestrator.core.interviews.store.media import MediaRecords
from vivavoce_orchestrator.core.jobs.rules.job import State
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH
from vivavoce_orchestrator.core.jobs.store.jobs import Jobs
from vivavoce_orchestrator.features.privacy.rules.erasures import Erasure
from vivavoce_orchestrator.infra.database import Database
from vivavoce_orchestrator.infra.tables import NEWEST_FIRST, Records, Slice

ANY_TIME = {"$gte": datetime(1970, 1, 1, tzinfo=UTC)}
"""As a partial index's filter it leaves out the nulls. A query must repeat it to use the index."""
ANALYSED = {"state": State.COMPLETED, "step": {"$ne": None}, "queue": {"$ne": FETCH}}
"""The jobs that a receipt counts as results."""


class Erasures(Records[Erasure]):
    name = "erasures"
    needs_eraser = False
    model = Erasure
    indexes = (
        IndexModel("due_at", partialFilterExpression={"due_at": ANY_TIME}),
        IndexModel(["tenant_id", *NEWEST_FIRST]),
    )

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._interviews = database[Interviews.name]
        self._jobs = database[Jobs.name]
        self._events = database[Events.name]
        self._media = database[MediaRecords.name]

    async def page(self, tenant_id: str, cursor: str | None, limit: int) -> Slice[Erasure]:
        return await self._page({"tenant_id": tenant_id}, cursor, limit)

    async def due(self, now: datetime, limit: int) -> list[Erasure]:
        """Read the erasures whose next sweep is due, the latest first, so that some which keep
        failing cannot hide a new one.
        """
        where = {"due_at": {**ANY_TIME, "$lte": now}}
        return await self._find(where, sort=[("due_at", -1)], limit=limit)

    async def interviews_of(self, tenant_id: str, candidate_id: str, limit: int) -> list[str]:
        where = {"tenant_id": tenant_id, "candidate_id": candidate_id, "erasure_id": None}
        found = self._interviews.find(where, ["_id"], limit=limit, batch_size=10_000)
        return sorted(interview["_id"] for interview in await found.to_list(None))

    async def count(self, interview_ids: Sequence[str]) -> dict[str, int]:
        """Count what is held of these interviews."""
        ids = {"$in": list(interview_ids)}
        found = self._interviews.find({"_id": ids}, ["videos.id", "media_ids"])
        interviews = await found.to_list(None)
        media_ids = [media_id for interview in interviews for media_id in interview["media_ids"]]
        return {
            "interviews": len(interviews),
            "videos": sum(len(interview["videos"]) for interview in interviews),
            "media": await self._media.count_documents({"_id": {"$in": media_ids}}),
            "results": await self._jobs.count_documents({"interview_id": ids, **ANALYSED}),
            "jobs": await self._jobs.count_documents({"interview_id": ids}),
            "events": await self._events.count_documents({"interview_id": ids}),
        }
