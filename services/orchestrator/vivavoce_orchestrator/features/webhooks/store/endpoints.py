"""Webhook endpoints, and the seeds of their secrets."""

from collections.abc import Collection

from pymongo import IndexModel

from vivavoce_orchestrator.features.webhooks.rules.endpoints import Endpoint
from vivavoce_orchestrator.features.webhooks.rules.keyrings import Keyring, first_keyring
from vivavoce_orchestrator.infra.tables import NEWEST_FIRST, Records, Slice


class Endpoints(Records[Endpoint]):
    name = "endpoints"
    needs_eraser = False
    model = Endpoint
    indexes = (IndexModel(["tenant_id", *NEWEST_FIRST]),)

    async def of_tenants(self, tenant_ids: Collection[str]) -> list[Endpoint]:
        return await self._find({"tenant_id": {"$in": list(tenant_ids)}})

    async def page(self, tenant_id: str, cursor: str | None, limit: int) -> Slice[Endpoint]:
        return await self._page({"tenant_id": tenant_id}, cursor, limit)


class Keyrings(Records[Keyring]):
    name = "keyrings"
    needs_eraser = False
    model = Keyring

    async def current(self, tenant_id: str, endpoint_id: str | None) -> Keyring:
        """Read an endpoint's keyring, or with None, the one for the tenant's callbacks."""
        first = first_keyring(tenant_id, endpoint_id)
        return await self.get(first.id) or first
