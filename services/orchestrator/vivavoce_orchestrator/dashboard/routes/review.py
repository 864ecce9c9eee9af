"""Open an interview's review page, and share a link to it."""

from datetime import timedelta

from fastapi import Response

from vivavoce_common.contracts.privacy import LinkRequest
from vivavoce_orchestrator.core.interviews import read
from vivavoce_orchestrator.dashboard.formats import exact
from vivavoce_orchestrator.dashboard.pages import Outcome, go_to, section
from vivavoce_orchestrator.dashboard.sessions import SESSION_LIFE, Viewer
from vivavoce_orchestrator.features.review import actions as links
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx

router = section("/interviews")


@router.get("/{interview_id}/review")
async def open_review_page(ctx: Ctx, caller: Viewer, interview_id: str) -> Response:
    """The browser carries a fragment such as `#video=q1&t=12` over the redirect."""
    interview = await read.find_interview(ctx, caller.tenant.id, interview_id)
    return go_to(
        links.review_path(ctx, interview.id, caller.key.issuer, clock.now() + SESSION_LIFE)
    )


@router.post("/{interview_id}/share")
async def share_interview(ctx: Ctx, caller: Viewer, interview_id: str) -> Outcome:
    lifetime = timedelta(seconds=LinkRequest().expires_in_seconds)
    link = await links.create_link(ctx, caller, interview_id, lifetime, clock.now())
    message = f"Anyone with this link can watch the interview until {exact(link.expires_at)}."
    return Outcome(message=message, secret=link.url)
