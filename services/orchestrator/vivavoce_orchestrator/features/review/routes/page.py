"""The review page and all that it loads, under any path and any kind of authority."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from vivavoce_common.review import CONTENT_SECURITY_POLICY, render_review
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import show_interview
from vivavoce_orchestrator.features.playback.actions import prepare, require_playback
from vivavoce_orchestrator.features.playback.routes import serve_download, serve_poster
from vivavoce_orchestrator.features.playback.rules import Playback
from vivavoce_orchestrator.features.review import actions
from vivavoce_orchestrator.features.review.actions import Review
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.infra.refusals import NotFoundError
from vivavoce_orchestrator.web.languages import preferred_language
from vivavoce_orchestrator.web.parameters import Ctx

PRIVATE = {
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}

Opener = Callable[..., Awaitable[Review]]
"""A FastAPI dependency that checks a request's authority, and gives the review that it opens."""


def add_page(router: APIRouter, path: str, opener: Opener) -> None:
    """Serve the page at `path`, and what it loads under that."""

    @router.get(path, include_in_schema=False)
    async def read_page(
        ctx: Ctx, request: Request, review: Annotated[Review, Depends(opener)]
    ) -> Response:
        return await review_page(ctx, request, review)

    add_page_resources(router, path, opener)


def add_page_resources(router: APIRouter, path: str, opener: Opener) -> None:
    """Serve what the page at `path` loads."""
    video = f"{path}/videos/{{video_pass}}"

    async def stored(
        ctx: Ctx, review: Annotated[Review, Depends(opener)], video_pass: str
    ) -> Playback:
        video = actions.video_for(ctx, review, video_pass)
        return await require_playback(ctx, review.interview, video)

    @router.get(video, include_in_schema=False)
    async def play_original(
        ctx: Ctx, request: Request, playback: Annotated[Playback, Depends(stored)]
    ) -> Response:
        return await serve_download(ctx, request, playback.download(playable=False))

    @router.get(f"{video}/copy", include_in_schema=False)
    async def play_copy(
        ctx: Ctx, request: Request, playback: Annotated[Playback, Depends(stored)]
    ) -> Response:
        """It has an address of its own, so that a player's ranges never mix two files."""
        return await serve_download(ctx, request, playback.download(playable=True))

    @router.get(f"{video}/poster", include_in_schema=False)
    async def show_poster(
        ctx: Ctx, request: Request, playback: Annotated[Playback, Depends(stored)]
    ) -> Response:
        return await serve_poster(ctx, request, playback)

    @router.get(f"{video}/state", include_in_schema=False)
    async def poll_playback(
        ctx: Ctx, request: Request, review: Annotated[Review, Depends(opener)], video_pass: str
    ) -> Response:
        video = actions.video_for(ctx, review, video_pass)
        playback = (await prepare(ctx, review.interview, [video], clock.now())).get(video.id)
        if playback is None:
            raise NotFoundError("recording")
        path = "/".join(request.url.path.split("/")[-4:-1])
        state = {
            "preparing": playback.preparing,
            "url": playback.copy and f"{path}/copy",
            "posterUrl": playback.poster and f"{path}/poster",
        }
        return JSONResponse(state, headers=PRIVATE)


def language_of(request: Request) -> str:
    asked = request.query_params.get("lang", "")
    return preferred_language(f"{asked},{request.headers.get('Accept-Language', '')}")


async def review_page(ctx: Context, request: Request, review: Review) -> Response:
    now = clock.now()
    # Relative to the page, so that it holds behind a proxy that adds a path.
    base = request.url.path.rpartition("/")[2]
    interview = await show_interview(ctx, review.interview, now)
    urls, posters, polls = {}, {}, {}
    for video_id, playback in (await actions.view(ctx, review, now)).items():
        path = f"{base}/videos/{actions.pass_for(ctx, playback)}"
        urls[video_id] = f"{path}/copy" if playback.copy else path
        if playback.poster:
            posters[video_id] = f"{path}/poster"
        if playback.preparing:
            polls[video_id] = f"{path}/state"
    language = language_of(request)
    page = render_review(interview, urls, language, poster_urls=posters, preparing_urls=polls)
    policy = CONTENT_SECURITY_POLICY + ("; frame-ancestors 'none'" if review.session else "")
    return HTMLResponse(page, headers={"Content-Security-Policy": policy, **PRIVATE})
