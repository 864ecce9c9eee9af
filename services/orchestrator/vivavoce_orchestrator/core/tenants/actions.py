"""Administer tenants and their keys. Each of these is for an admin, and is audited."""

import secrets
from datetime import datetime

from vivavoce_common.contracts.tenants import KeyRequest, NewKey, TenantChanges, TenantRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.tenants.audit import audit
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller, Key, Tenant, amend, key_digest
from vivavoce_orchestrator.infra.records import new_id
from vivavoce_orchestrator.infra.refusals import ConflictError, InvalidError, NotFoundError

KEY_PREFIX = "vv_"
"""Lets a secret scanner, or a person, tell what a stray key is."""
KEY_BYTES = 24


async def find_tenant(ctx: Context, tenant_id: str) -> Tenant:
    tenant = await ctx.store.tenants.get(tenant_id)
    if tenant and not tenant.erasure_id:
        return tenant
    raise NotFoundError("tenant")


async def find_key(ctx: Context, key_id: str) -> Key:
    if key := await ctx.store.keys.get(key_id):
        return key
    raise NotFoundError("key")


async def create_tenant(
    ctx: Context, caller: Caller, request: TenantRequest, now: datetime
) -> Tenant:
    tenant_id = request.id or new_id("ten")
    tenant = amend(
        Tenant(id=tenant_id, tenant_id=tenant_id, name=tenant_id, created_at=now), request
    )
    holder = await ctx.store.tenants.get(tenant_id)
    if holder and holder.erasure_id:
        detail = f"id: {tenant_id} was erased, and is never given again. Choose another."
        raise ConflictError("tenant_erased", detail)
    if holder is None:
        await audit(ctx, caller, "tenant.created", tenant_id, now, tenant_id)
        if await ctx.store.tenants.insert(tenant):
            return tenant
    raise ConflictError(
        "tenant_exists", f"id: {tenant_id} is taken. Choose another, or change that tenant."
    )


async def change_tenant(
    ctx: Context, caller: Caller, tenant_id: str, changes: TenantChanges, now: datetime
) -> Tenant:
    tenant = await find_tenant(ctx, tenant_id)
    await audit(ctx, caller, "tenant.changed", tenant_id, now, tenant_id)
    held = amend(tenant, changes).policy.legal_hold
    if held != tenant.policy.legal_hold:
        action = "legal_hold.placed" if held else "legal_hold.lifted"
        await audit(ctx, caller, action, tenant_id, now, tenant_id)
    return (
        await ctx.store.tenants.update(
            tenant_id, lambda old: old if old.erasure_id else amend(old, changes)
        )
        or tenant
    )


async def create_key(ctx: Context, caller: Caller, request: KeyRequest, now: datetime) -> NewKey:
    """What this gives is the only copy of the secret."""
    tenant = await find_tenant(ctx, request.tenant_id or caller.tenant.id)
    if request.expires_at and request.expires_at <= now:
        raise InvalidError("invalid_request", "expiresAt: give a time in the future.")
    secret = KEY_PREFIX + secrets.token_hex(KEY_BYTES)
    key = Key(
        id=new_id("key"),
        tenant_id=tenant.id,
        name=request.name or request.role,
        role=request.role,
        digest=key_digest(secret),
        created_at=now,
        expires_at=request.expires_at,
    )
    await audit(ctx, caller, "key.created", key.id, now, tenant.id)
    await ctx.store.keys.insert(key)
    return NewKey(**dict(key.resource()), key=secret)


async def revoke_key(ctx: Context, caller: Caller, key_id: str, now: datetime) -> Key:
    key = await find_key(ctx, key_id)
    if key.revoked_at:
        return key
    await audit(ctx, caller, "key.revoked", key_id, now, key.tenant_id)
    revoked = await ctx.store.keys.update(
        key_id, lambda old: old.but(revoked_at=old.revoked_at or now)
    )
    return revoked or key
