"""Tenants, with their plans and policies."""

from vivavoce_common.contracts.interviews import Page
from vivavoce_common.contracts.tenants import TenantChanges, TenantRequest, TenantResource
from vivavoce_orchestrator.core.tenants import actions as tenants
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import DEFAULT_PAGE, Admin, Ctx, Cursor, Limit
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Administration", "/api/v1/tenants")


@router.post("", status_code=201)
async def create_tenant(ctx: Ctx, caller: Admin, request: TenantRequest) -> TenantResource:
    """It starts with no plan limits, with expressions off, and with no key."""
    return (await tenants.create_tenant(ctx, caller, request, clock.now())).resource()


@router.get("")
async def list_tenants(
    ctx: Ctx, caller: Admin, cursor: Cursor = None, limit: Limit = DEFAULT_PAGE
) -> Page[TenantResource]:
    """Newest first."""
    found = await ctx.store.tenants.page(cursor, limit)
    items = [tenant.resource() for tenant in found.records]
    return Page(items=items, next_cursor=found.next_cursor)


@router.get("/{tenant_id}")
async def read_tenant(ctx: Ctx, caller: Admin, tenant_id: str) -> TenantResource:
    return (await tenants.find_tenant(ctx, tenant_id)).resource()


@router.patch("/{tenant_id}")
async def change_tenant(
    ctx: Ctx, caller: Admin, tenant_id: str, changes: TenantChanges
) -> TenantResource:
    """Change the fields that are given. A new retention period applies to what is stored too."""
    return (await tenants.change_tenant(ctx, caller, tenant_id, changes, clock.now())).resource()
