"""Uploads."""

from fastapi import Request

from vivavoce_common.contracts.submissions import Uploaded
from vivavoce_orchestrator.core.interviews.media import upload
from vivavoce_orchestrator.infra import clock
from vivavoce_orchestrator.web.parameters import Ctx, IdempotencyKey, Integrator
from vivavoce_orchestrator.web.routing import api_router, check_length
from vivavoce_orchestrator.web.transfers import uploaded_file

router = api_router("Interviews")

_FILE = {"type": "string", "format": "binary"}
_BODIES = {
    "application/octet-stream": {"schema": _FILE},
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
    },
}
RECORDING_BODY = {"requestBody": {"content": _BODIES}}
"""Describes, for OpenAPI, a recording sent as the raw body or as a form's `file`."""


@router.post("/media", status_code=201, openapi_extra=RECORDING_BODY)
async def upload_media(
    ctx: Ctx, caller: Integrator, request: Request, key: IdempotencyKey = None
) -> Uploaded:
    """Upload a recording, to name as one video's `mediaId` within a day."""
    check_length(request, "recording", ctx.settings.max_media_bytes)
    media = await upload(ctx, caller.tenant.id, uploaded_file(request), key, clock.now())
    return Uploaded(media_id=media.id)
