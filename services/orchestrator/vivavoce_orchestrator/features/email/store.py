"""The `letters` collection. MongoDB deletes each when it expires."""

from collections.abc import Collection

from pymongo import IndexModel

from vivavoce_orchestrator.features.email.rules import EmailBody
from vivavoce_orchestrator.infra.tables import Records


class EmailBodies(Records[EmailBody]):
    name = "letters"
    model = EmailBody
    indexes = (IndexModel("expires_at", expireAfterSeconds=0), IndexModel("interview_id"))

    async def delete_of(self, interview_ids: Collection[str]) -> int:
        return await self._delete({"interview_id": {"$in": list(interview_ids)}})
