"""Idempotency keys, which make a submission safe to repeat.

The key decides the resource's id, so racing requests collide on the one insert that creates it.
"""

from typing import Any

from vivavoce_orchestrator.infra import exact_json
from vivavoce_orchestrator.infra.records import derived_id, new_id
from vivavoce_orchestrator.infra.refusals import ConflictError


def resource_id(kind: str, tenant_id: str, key: str | None) -> str:
    return new_id(kind) if key is None else derived_id(kind, tenant_id, key)


def fingerprint(request: Any) -> str:
    return derived_id("body", exact_json.canonical(request))


def check_repeat(first: str | None, repeat: str | None) -> None:
    """Refuse a key that comes back with another body."""
    if first != repeat:
        raise ConflictError(
            "idempotency_conflict",
            "Idempotency-Key: it was first sent with another body. Use a new key.",
        )
