"""The review page. Its link is all the authority that a viewer needs."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse

from vivavoce_common.contracts.privacy import Link, LinkRequest
from vivavoce_common.review import CONTENT_SECURITY_POLICY, render_review
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import show_interview
from vivavoce_orchestrator.features.review import actions as links
from vivavoce_orchestrator.features.review.dead_link import dead_link_page
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.database import StoreError
from vivavoce_orchestrator.infra.refusals import RefusalError, UnavailableError
from vivavoce_orchestrator.web.languages import preferred_language
from vivavoce_orchestrator.web.parameters import Ctx, Viewer
from vivavoce_orchestrator.web.routing import api_router
from vivavoce_orchestrator.web.transfers import serve_media

router = api_router("Review", prefix="")

_PRIVATE = {
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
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
    lifetime = timedelta(seconds=(request or LinkRequest()).expires_in_seconds)
    return await links.create_link(ctx, caller, interview_id, lifetime, clock.now())


@router.get("/review/{token}", response_class=HTMLResponse, responses=_DEAD_LINKS)
async def read_review_page(
    ctx: Ctx,
    request: Request,
    token: str,
    lang: Annotated[str, Query(description="`en` or `tr`. By default, the browser's.")] = "",
) -> Response:
    """Each request is one `media.viewed` in the audit log."""
    language = preferred_language(f"{lang},{request.headers.get('Accept-Language', '')}")
    try:
        page = await _review_page(ctx, token, language)
    except RefusalError as refusal:
        page = dead_link_page(refusal.status, language)
    except StoreError:
        page = dead_link_page(UnavailableError.status, language)
    page.headers.update(_PRIVATE)
    return page


@router.get("/review/{token}/videos/{video_pass}", response_class=Response, include_in_schema=False)
async def play_review_video(ctx: Ctx, request: Request, token: str, video_pass: str) -> Response:
    review = await links.open_review(ctx, token, clock.now())
    return await serve_media(ctx, request, links.recording_for(ctx, review, video_pass))


async def _review_page(ctx: Context, token: str, language: str) -> Response:
    now = clock.now()
    review = await links.open_review(ctx, token, now)
    interview = await show_interview(ctx, review.interview, now)
    passes = await links.view(ctx, review, now)
    # Relative to the page, so they hold behind a proxy that adds a path.
    urls = {video_id: f"{token}/videos/{video_pass}" for video_id, video_pass in passes.items()}
    policy = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
    return HTMLResponse(render_review(interview, urls, language), headers=policy)
