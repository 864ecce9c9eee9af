"""Any other address under the dashboard. It must be the last route there."""

from fastapi import Request, Response

from vivavoce_orchestrator.dashboard.pages import go_to, own_address, section
from vivavoce_orchestrator.dashboard.sessions import Viewer
from vivavoce_orchestrator.infra.refusals import NotFoundError

router = section()


@router.get("/{path:path}")
async def missing_page(caller: Viewer, request: Request, path: str) -> Response:
    page, mark, query = own_address(request).partition("?")
    if page.endswith("/"):
        return go_to(page.rstrip("/") + mark + query)
    raise NotFoundError("page")
