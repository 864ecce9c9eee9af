"""A stored recording, and the check that it is one. Nothing here decodes."""

from datetime import datetime, timedelta

from vivavoce_common.contracts.errors import Error
from vivavoce_common.media.signatures import known_fault, sniff, why_not_media
from vivavoce_orchestrator.infra.records import Record

SNIFF_BYTES = 512
"""Enough to tell a recording."""
UPLOAD_LIFETIME = timedelta(hours=24)
"""How long an upload may wait for the video that uses it."""


class Media(Record):
    """What is known of an object in the media store. It is recorded before the first byte is."""

    created_at: datetime
    stored: bool = False
    size: int = 0
    content_type: str | None = None
    """From the content, never from a name or a header. None where it is no recording."""
    error: Error | None = None
    fingerprint: str | None = None
    upload_key: str | None = None
    """Derived from the upload's idempotency key, and unique."""

    @property
    def key(self) -> str:
        return media_key(self.tenant_id, self.id)


def media_key(tenant_id: str, media_id: str) -> str:
    return f"{tenant_id}/{media_id}"


def not_media(head: bytes) -> Error | None:
    """Why the file that starts with these bytes cannot be a recording."""
    if sniff(head) and not known_fault(head):
        return None
    return Error(code="not_media", message=why_not_media(head))
