"""The `jobs` collection, as those who watch interviews poll it."""

from collections.abc import Sequence

from vivavoce_orchestrator.core.jobs.store.jobs import Jobs
from vivavoce_orchestrator.infra.batching import Batcher
from vivavoce_orchestrator.infra.database import Database, aggregate
from vivavoce_orchestrator.infra.tables import Table


class Progress(Table):
    name = Jobs.name

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.writes = Batcher(self._writes_of_each)
        """How often an interview's jobs have been written: a cheap sign that one has moved."""

    async def _writes_of_each(self, interview_ids: Sequence[str]) -> list[int]:
        totals = await aggregate(
            self._collection,
            [
                {"$match": {"interview_id": {"$in": list({*interview_ids})}}},
                {"$group": {"_id": "$interview_id", "writes": {"$sum": "$version"}}},
            ],
        )
        writes = {total["_id"]: total["writes"] for total in totals}
        return [writes.get(interview_id, 0) for interview_id in interview_ids]
