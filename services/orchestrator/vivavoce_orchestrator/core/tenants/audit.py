"""Write the audit log."""

from datetime import datetime

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.tenants.rules.audit import AuditEntry
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.infra.records import new_id


async def audit(
    ctx: Context,
    caller: Caller,
    action: str,
    subject: str,
    now: datetime,
    tenant_id: str | None = None,
) -> None:
    """Call this once the action is permitted and before it is done, so that none goes unlogged."""
    await audit_as(ctx, caller.key.id, action, subject, now, tenant_id or caller.tenant.id)


async def audit_as(
    ctx: Context,
    actor: str,
    action: str,
    subject: str,
    now: datetime,
    tenant_id: str,
    *,
    viewer: str | None = None,
) -> None:
    """Write an audit entry for an actor with no key in hand: a link or a job."""
    entry = AuditEntry(
        id=new_id("aud"),
        tenant_id=tenant_id,
        created_at=now,
        actor=actor,
        action=action,
        subject=subject,
        viewer=viewer,
    )
    await ctx.store.audit.insert(entry)
