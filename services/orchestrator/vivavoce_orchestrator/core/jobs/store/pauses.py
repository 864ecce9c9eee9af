"""Which queues are stopped. It is stored, so it holds across replicas and restarts."""

from collections.abc import Iterable

from pymongo import DeleteOne, ReplaceOne

from vivavoce_orchestrator.core.jobs.rules.forecast import Pause
from vivavoce_orchestrator.infra.database import Document
from vivavoce_orchestrator.infra.tables import Table


class Pauses(Table):
    name = "pauses"

    async def all(self) -> set[Pause]:
        found = await self._collection.find().to_list(None)
        return set(map(load_pause, found))

    async def add(self, pauses: Iterable[Pause]) -> None:
        await self._collection.bulk_write(
            [ReplaceOne({"_id": _id(pause)}, pause._asdict(), upsert=True) for pause in pauses]
        )

    async def remove(self, pauses: Iterable[Pause]) -> None:
        await self._collection.bulk_write([DeleteOne({"_id": _id(pause)}) for pause in pauses])


def load_pause(row: Document) -> Pause:
    return Pause(row["queue"], row["tenant_id"])


def _id(pause: Pause) -> str:
    return f"{pause.queue}/{pause.tenant_id or ''}"
