"""Search what was said."""

from typing import Annotated

from fastapi import Query, Request, Response

from vivavoce_orchestrator.dashboard.pages import render, section
from vivavoce_orchestrator.dashboard.sessions import Viewer
from vivavoce_orchestrator.features.search.actions import search
from vivavoce_orchestrator.web.parameters import Ctx

router = section("/search")

MAX_HITS = 50


@router.get("")
async def search_page(
    ctx: Ctx, caller: Viewer, request: Request, q: Annotated[str, Query(max_length=1000)] = ""
) -> Response:
    hits = await search(ctx, caller.tenant.id, q, MAX_HITS)
    return render(request, "search.html", hits=hits, max_hits=MAX_HITS)
