"""A stored recording, and the check that it is one. Nothing here decodes."""

import re
from datetime import datetime, timedelta

from vivavoce_common.contracts.errors import Error
from vivavoce_orchestrator.infra.records import Record

SNIFF_BYTES = 512
UPLOAD_LIFETIME = timedelta(hours=24)
"""How long an upload may wait for the video that uses it."""

_SIGNATURES = {
    rb".{4}(ftyp|styp|moov|moof|mdat|free|skip|wide|pnot)": "video/mp4",
    rb"\x1a\x45\xdf\xa3": "video/webm",
    rb"RIFF.{4}AVI": "video/x-msvideo",
    rb"(RIFF|RF64).{4}WAVE": "audio/wav",
    rb"OggS": "video/ogg",
    rb"fLaC": "audio/flac",
    rb"FLV\x01": "video/x-flv",
    rb"\x30\x26\xb2\x75": "video/x-ms-asf",
    rb"\x00\x00\x01[\xba\xb3]": "video/mpeg",
    rb"(.{4})?\x47.{187}(.{4})?\x47.{187}(.{4})?\x47": "video/mp2t",
    rb"FORM.{4}AIF": "audio/aiff",
    rb"caff": "audio/x-caf",
    rb"#!AMR": "audio/amr",
    rb"\xff[\xf0\xf1\xf8\xf9]": "audio/aac",
    rb"ID3|\xff[\xe2-\xfd]": "audio/mpeg",
}
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)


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


def sniff(head: bytes) -> str | None:
    """The type of the container that starts with these bytes."""
    matches = (kind for start, kind in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matches, None)


def not_media(head: bytes) -> Error | None:
    """Why the file that starts with these bytes cannot be a recording."""
    if sniff(head):
        return None
    if not head:
        message = "The file is empty. Send the recording again."
    elif _WEB_PAGE.match(head):
        message = "This is a web page, not a recording. Give the address of the file itself."
    else:
        message = "This is not a video or audio file. MP4, MOV, WebM and most others are read."
    return Error(code="not_media", message=message)
