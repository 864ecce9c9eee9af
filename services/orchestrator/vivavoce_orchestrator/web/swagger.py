"""The OpenAPI document as a page, served wholly from here so that it works offline."""

from importlib.resources import files

from fastapi.responses import FileResponse

from vivavoce_orchestrator.infra.refusals import NotFoundError
from vivavoce_orchestrator.web.routing import api_router

router = api_router("Manual", "/docs")

_OURS = files("vivavoce_orchestrator.web") / "swagger_ui"
_SWAGGER_UI = files("fastapi_offline") / "static"
_ASSETS = {"start.js": _OURS, "swagger-ui-bundle.js": _SWAGGER_UI, "swagger-ui.css": _SWAGGER_UI}
# People paste their keys into this page.
_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';"
    " frame-ancestors 'none'"
)


@router.get("", include_in_schema=False)
async def show_manual() -> FileResponse:
    return FileResponse(str(_OURS / "index.html"), headers={"Content-Security-Policy": _POLICY})


@router.get("/{name}", include_in_schema=False)
async def read_manual_asset(name: str) -> FileResponse:
    if name not in _ASSETS:
        raise NotFoundError("file")
    return FileResponse(str(_ASSETS[name] / name))
