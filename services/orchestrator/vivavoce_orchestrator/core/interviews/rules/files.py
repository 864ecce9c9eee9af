"""A file that a step stored beside its result, such as a thumbnail."""

import re
from datetime import datetime

from vivavoce_orchestrator.core.interviews.rules.media import media_key
from vivavoce_orchestrator.infra.records import Record
from vivavoce_orchestrator.infra.refusals import InvalidError

MAX_FILES = 1000
"""Of one step."""

_NAME = re.compile(r"\w[\w .()+-]{0,199}")
_CONTENT_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(;[ -~]{0,200})?", re.ASCII)


class StepFile(Record):
    """A file's record. It is written before the file, and lives as long as its recording."""

    media_id: str
    """The recording that the step analysed."""
    analyzer: str
    name: str
    content_type: str
    created_at: datetime
    size: int | None = None
    """None until all of it is stored."""

    @property
    def key(self) -> str:
        return media_key(self.tenant_id, self.id)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        detail = (
            "name: give up to 200 letters, digits, spaces and ._()+-, the first a letter or digit."
        )
        raise InvalidError("invalid_request", detail)


def content_type_of(header: str | None) -> str:
    """The type to serve a file with, given the header that it came with."""
    return header if header and _CONTENT_TYPE.fullmatch(header) else "application/octet-stream"
