"""The review page. Its link is all the authority that a viewer needs."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from vivavoce_common.contracts.privacy import Link, LinkRequest
from vivavoce_common.review import CONTENT_SECURITY_POLICY, render_review
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import show_interview
from vivavoce_orchestrator.features.playback.actions import prepare, require_playback
from vivavoce_orchestrator.features.playback.routes import serve_download, serve_poster
from vivavoce_orchestrator.features.playback.rules import Playback
from vivavoce_orchestrator.features.review import actions as links
from vivavoce_orchestrator.features.review.dead_link import dead_link_page
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.database import StoreError
from vivavoce_orchestrator.infra.refusals import NotFoundError, RefusalError, UnavailableError
from vivavoce_orchestrator.web.languages import preferred_language
from vivavoce_orchestrator.web.parameters import Ctx, Viewer
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Review", prefix="")

_VIDEO = "/review/{token}/videos/{video_pass}"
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


@router.get(_VIDEO, response_class=Response, include_in_schema=False)
async def play_original(ctx: Ctx, request: Request, token: str, video_pass: str) -> Response:
    playback = await _stored(ctx, token, video_pass)
    return await serve_download(ctx, request, playback.download(playable=False))


@router.get(f"{_VIDEO}/copy", response_class=Response, include_in_schema=False)
async def play_copy(ctx: Ctx, request: Request, token: str, video_pass: str) -> Response:
    """It has an address of its own, so that a player's ranges never mix two files."""
    playback = await _stored(ctx, token, video_pass)
    return await serve_download(ctx, request, playback.download(playable=True))


@router.get(f"{_VIDEO}/poster", response_class=Response, include_in_schema=False)
async def show_poster(ctx: Ctx, request: Request, token: str, video_pass: str) -> Response:
    return await serve_poster(ctx, request, await _stored(ctx, token, video_pass))


@router.get(f"{_VIDEO}/state", include_in_schema=False)
async def poll_playback(ctx: Ctx, token: str, video_pass: str) -> Response:
    now = clock.now()
    review = await links.open_review(ctx, token, now)
    video = links.video_for(ctx, review, video_pass)
    playback = (await prepare(ctx, review.interview, [video], now)).get(video.id)
    if playback is None:
        raise NotFoundError("recording")
    path = _path(ctx, token, playback)
    state = {
        "preparing": playback.preparing,
        "url": playback.copy and f"{path}/copy",
        "posterUrl": playback.poster and f"{path}/poster",
    }
    return JSONResponse(state, headers=_PRIVATE)


async def _stored(ctx: Context, token: str, video_pass: str) -> Playback:
    review = await links.open_review(ctx, token, clock.now())
    video = links.video_for(ctx, review, video_pass)
    return await require_playback(ctx, review.interview, video)


def _path(ctx: Context, token: str, playback: Playback) -> str:
    """Relative to the page, so that it holds behind a proxy that adds a path."""
    return f"{token}/videos/{links.pass_for(ctx, playback)}"


async def _review_page(ctx: Context, token: str, language: str) -> Response:
    now = clock.now()
    review = await links.open_review(ctx, token, now)
    interview = await show_interview(ctx, review.interview, now)
    urls, posters, polls = {}, {}, {}
    for video_id, playback in (await links.view(ctx, review, now)).items():
        path = _path(ctx, token, playback)
        urls[video_id] = f"{path}/copy" if playback.copy else path
        if playback.poster:
            posters[video_id] = f"{path}/poster"
        if playback.preparing:
            polls[video_id] = f"{path}/state"
    page = render_review(interview, urls, language, poster_urls=posters, preparing_urls=polls)
    return HTMLResponse(page, headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})
