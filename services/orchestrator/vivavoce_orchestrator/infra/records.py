"""The base of everything that is stored, and how ids are made."""

import hashlib
import json
import secrets
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

_ID_HEX_DIGITS = 24


class Value(BaseModel):
    """An immutable model: a change is a copy. Fields that a newer release wrote are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Record(Value):
    """One document. A change to it is written only if `version` is still the one that was read."""

    id: str
    tenant_id: str
    version: int = 1


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(_ID_HEX_DIGITS // 2)}"


def derived_id(kind: str, *cause: str | int) -> str:
    """Derive an id from its cause, so that creating a thing twice creates it once."""
    digest = hashlib.sha256(json.dumps(cause).encode()).hexdigest()
    return f"{kind}_{digest[:_ID_HEX_DIGITS]}"
