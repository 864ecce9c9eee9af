"""Watch an interview under the session, or share a link to it with somebody who has none."""

from datetime import timedelta

from fastapi import Request

from vivavoce_common.contracts.privacy import LinkRequest
from vivavoce_orchestrator.core.interviews import read
from vivavoce_orchestrator.dashboard.formats import exact
from vivavoce_orchestrator.dashboard.pages import Outcome, section
from vivavoce_orchestrator.dashboard.sessions import FORM_TOKEN_HEADER, Viewer
from vivavoce_orchestrator.features.review.actions import (
    create_link,
    review_in_session,
)
from vivavoce_orchestrator.features.review.routes.page import add_page
from vivavoce_orchestrator.features.review.rules import Review, Session
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx

router = section("/interviews")


async def _open_review(ctx: Ctx, caller: Viewer, request: Request, interview_id: str) -> Review:
    interview = await read.find_interview(ctx, caller.tenant.id, interview_id)
    headers = {FORM_TOKEN_HEADER: request.state.form_token}
    return review_in_session(caller, interview, Session(f"{router.prefix}/{interview.id}", headers))


add_page(router, "/{interview_id}/review", _open_review)


@router.post("/{interview_id}/share")
async def share_interview(
    ctx: Ctx, caller: Viewer, interview_id: str, request: LinkRequest | None = None
) -> Outcome:
    wanted = request or LinkRequest()
    lifetime = timedelta(seconds=wanted.expires_in_seconds)
    link = await create_link(
        ctx,
        caller,
        interview_id,
        lifetime,
        clock.now(),
        viewer=wanted.viewer,
        allow_corrections=wanted.allow_corrections,
    )
    message = f"Anyone with this link can watch the interview until {exact(link.expires_at)}."
    return Outcome(message=message, secret=link.url)
