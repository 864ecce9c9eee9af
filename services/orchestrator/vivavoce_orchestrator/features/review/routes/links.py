"""Links to the review page. A link is all the authority that its viewer needs."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse

from vivavoce_common.contracts.privacy import Link, LinkRequest
from vivavoce_orchestrator.features.review import actions as links
from vivavoce_orchestrator.features.review.dead_link import dead_link_page
from vivavoce_orchestrator.features.review.routes.page import (
    PRIVATE,
    add_page_resources,
    language_of,
    review_page,
)
from vivavoce_orchestrator.features.review.rules import Review
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.database import StoreError
from vivavoce_orchestrator.infra.refusals import RefusalError, UnavailableError
from vivavoce_orchestrator.web.parameters import Ctx, Viewer
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Review", prefix="")

_DEAD_LINKS: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {"text/html": {}}}
    for status, description in {
        404: "The link is wrong, or its interview was erased.",
        410: "The link has expired, or its key was revoked.",
        503: "MongoDB is down.",
    }.items()
}


@router.post("/api/v1/interviews/{interview_id}/review-link")
async def create_review_link(
    ctx: Ctx, caller: Viewer, interview_id: str, request: LinkRequest | None = None
) -> Link:
    """A link to the videos beside their results, for a person with no key. It lasts a week."""
    asked = request or LinkRequest()
    return await links.create_link(
        ctx,
        caller,
        interview_id,
        timedelta(seconds=asked.expires_in_seconds),
        clock.now(),
        viewer=asked.viewer,
        allow_corrections=asked.allow_corrections,
    )


@router.get("/review/{token}", response_class=HTMLResponse, responses=_DEAD_LINKS)
async def read_review_page(
    ctx: Ctx,
    request: Request,
    token: str,
    _lang: Annotated[
        str, Query(alias="lang", description="`en` or `tr`. By default, the browser's.")
    ] = "",
) -> Response:
    """Each request is one `media.viewed` in the audit log."""
    try:
        return await review_page(ctx, request, await _open_link(ctx, token))
    except RefusalError as refusal:
        status = refusal.status
    except StoreError:
        status = UnavailableError.status
    page = dead_link_page(status, language_of(request))
    page.headers.update(PRIVATE)
    return page


async def _open_link(ctx: Ctx, token: str) -> Review:
    return await links.open_review(ctx, token, clock.now())


add_page_resources(router, "/review/{token}", _open_link)
