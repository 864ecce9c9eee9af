"""The `audit` collection."""

from pymongo import IndexModel

from vivavoce_orchestrator.core.tenants.rules.audit import AuditEntry
from vivavoce_orchestrator.infra.tables import NEWEST_FIRST, Records, Slice


class Audit(Records[AuditEntry]):
    name = "audit"
    model = AuditEntry
    indexes = (
        IndexModel(["tenant_id", *NEWEST_FIRST]),
        IndexModel(NEWEST_FIRST),
        IndexModel("subject"),
    )

    async def page(
        self,
        tenant_id: str | None,
        cursor: str | None,
        limit: int,
        *,
        action: str | None = None,
        subject: str | None = None,
    ) -> Slice[AuditEntry]:
        filters = {"tenant_id": tenant_id, "action": action, "subject": subject}
        given = {name: value for name, value in filters.items() if value is not None}
        return await self._page(given, cursor, limit)
