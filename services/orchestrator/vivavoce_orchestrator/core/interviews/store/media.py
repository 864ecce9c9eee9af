"""What is known of each stored recording. Its bytes are in `objects`."""

from pymongo import IndexModel

from vivavoce_orchestrator.core.interviews.rules.media import Media
from vivavoce_orchestrator.infra.tables import Records


class MediaRecords(Records[Media]):
    name = "media"
    model = Media
    indexes = (
        IndexModel("created_at"),
        IndexModel("upload_key", unique=True, partialFilterExpression={"upload_key": {"$gte": ""}}),
    )

    async def by_upload_key(self, upload_key: str) -> Media | None:
        return next(iter(await self._find({"upload_key": upload_key})), None)
