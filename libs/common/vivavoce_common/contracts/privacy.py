"""Erasure receipts and review links."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field

from vivavoce_common.contracts.base import Model, Request
from vivavoce_common.contracts.tolerance import Open

DEFAULT_LINK_SECONDS = 7 * 24 * 3600
MAX_LINK_SECONDS = 90 * 24 * 3600

ErasureCause = Literal["interview", "candidate", "retention", "video"]


class Receipt(Model):
    """The record of an erasure. It is kept for good, and names nobody."""

    id: str
    cause: Open[ErasureCause]
    status: Open[Literal["processing", "completed"]]
    counts: dict[str, int] = Field(description="What was removed, by kind.")
    created_at: datetime
    completed_at: datetime | None


class LinkRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"expiresInSeconds": 3600}]})

    expires_in_seconds: int = Field(DEFAULT_LINK_SECONDS, ge=1, le=MAX_LINK_SECONDS)


class Link(Model):
    url: str = Field(description="Whoever has it can watch the interview, with no key.")
    expires_at: datetime
