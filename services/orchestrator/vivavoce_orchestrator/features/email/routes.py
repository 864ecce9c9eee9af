"""E-mail."""

from vivavoce_common.contracts.emails import MAX_EMAIL_BYTES, EmailRequest, EmailsAccepted
from vivavoce_orchestrator.core.interviews.read import job_resource
from vivavoce_orchestrator.features.email.actions import submit_email
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx, IdempotencyKey, Integrator
from vivavoce_orchestrator.web.routing import Route, api_router


class _RouteWithAttachments(Route):
    max_body_bytes = MAX_EMAIL_BYTES


router = api_router("Follow-up jobs", route=_RouteWithAttachments)


@router.post("/emails", status_code=202)
async def send_email(
    ctx: Ctx, caller: Integrator, request: EmailRequest, key: IdempotencyKey = None
) -> EmailsAccepted:
    """Each recipient gets a message of their own, 100 ms after the one before."""
    jobs = await submit_email(ctx, caller.tenant, request, key, clock.now())
    return EmailsAccepted(jobs=[job_resource(ctx, job) for job in jobs])
