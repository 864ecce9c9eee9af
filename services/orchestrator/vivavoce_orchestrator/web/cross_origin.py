"""CORS for the routes that a page of any origin may call, because their URL is their authority."""

from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any, ClassVar

from fastapi import Request, Response

from vivavoce_orchestrator.web import problems
from vivavoce_orchestrator.web.routing import Route

PREFLIGHT_SECONDS = 7200
"""The longest that Chromium keeps the reply to a preflight."""


class CrossOriginRoute(Route):
    """Lets the page read every reply, refusals included. No cookie is sent or needed."""

    reply_headers: ClassVar[dict[str, str]] = {
        "Access-Control-Allow-Origin": "*",
        "Access-Control-Expose-Headers": "Retry-After",
        "Cache-Control": "no-store",
    }

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_for_any_origin(request: Request) -> Response:
            try:
                response = await handle(request)
            except problems.EXPECTED as error:
                response = await problems.answer(request, error)
            response.headers.update(self.reply_headers)
            return response

        return handle_for_any_origin


def preflight(request: Request) -> Response:
    """Allow what the page asks for. The request itself is checked, and can then name its fault."""
    headers = {
        "Access-Control-Allow-Methods": "POST, HEAD, PATCH, DELETE, OPTIONS",
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", "*"),
        "Access-Control-Max-Age": str(PREFLIGHT_SECONDS),
    }
    return Response(status_code=HTTPStatus.NO_CONTENT, headers=headers)
