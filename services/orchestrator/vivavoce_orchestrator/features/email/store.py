"""The `letters` collection. MongoDB deletes each when it expires."""

from collections.abc import Collection

from pymongo import IndexModel

from vivavoce_orchestrator.features.email.rules import Letter
from vivavoce_orchestrator.infra.tables import Records


class Letters(Records[Letter]):
    name = "letters"
    model = Letter
    indexes = (IndexModel("expires_at", expireAfterSeconds=0), IndexModel("interview_id"))

    async def delete_of(self, interview_ids: Collection[str]) -> int:
        return await self._delete({"interview_id": {"$in": list(interview_ids)}})
