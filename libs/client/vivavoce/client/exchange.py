"""One request with its retries, as a generator that leaves the sending and sleeping to a client."""

import random
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from vivavoce.client.errors import UnreachableError, refusal, retry_after, unexpected

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 8.0
LONGEST_RETRY_AFTER_SECONDS = 120.0
"""A server that asks for more has hit a quota, and the caller should hear of it, not hang."""

_REPEATABLE_METHODS = {"GET", "HEAD", "PUT", "DELETE"}
_PASSING_STATUSES = {408, 500, 502, 503, 504}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    params: Mapping[str, Any] = field(default_factory=dict)
    json: Any = None
    file: Path | None = None
    idempotency_key: str | None = None
    harmless_twice: bool = False
    held_seconds: float = 0
    """How long the server may hold the reply, on top of the client's timeout."""
    delay_seconds: float = 0
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def repeatable(self) -> bool:
        keyed = self.idempotency_key is not None
        return keyed or self.harmless_twice or self.method.upper() in _REPEATABLE_METHODS


Outcome = httpx.Response | httpx.TransportError
Exchange = Generator[Call, httpx.Response, T]
"""An operation: it yields calls, is sent each successful reply, and returns its result."""


def with_retries(operation: Exchange[T], retries: int) -> Generator[Call, Outcome, T]:
    """The same operation, with each call repeated for as long as that is safe and may help."""
    try:
        call = next(operation)
        while True:
            call = operation.send((yield from _until_answered(call, retries)))
    except StopIteration as done:
        result: T = done.value
        return result


def route(*parts: str) -> str:
    """The path under /api/v1 with these segments."""
    # An id is one segment whatever it holds: `a/b` and `..` must not reach another route.
    segments = (quote(part, safe="") if part.strip(".") else "%2E" * len(part) for part in parts)
    return "/api/v1/" + "/".join(segments)


def parse(model: type[M], reply: httpx.Response) -> M:
    try:
        return model.model_validate_json(reply.content)
    except ValidationError as error:
        raise unexpected(reply) from error


def _until_answered(call: Call, retries: int) -> Generator[Call, Outcome, httpx.Response]:
    outcome = yield call
    for retry in range(retries):
        if (delay := _retry_delay(call, outcome, retry)) is None:
            break
        outcome = yield replace(call, delay_seconds=delay)
    if isinstance(outcome, httpx.TransportError):
        server = outcome.request.url.netloc.decode()
        cause = str(outcome) or type(outcome).__name__
        raise UnreachableError(f"No answer from {server}: {cause}") from outcome
    if not outcome.is_success:
        raise refusal(outcome)
    return outcome


def _retry_delay(call: Call, outcome: Outcome, retry: int) -> float | None:
    ceiling = min(FIRST_BACKOFF_SECONDS * 2.0 ** min(retry, 16), LONGEST_BACKOFF_SECONDS)
    backoff = random.uniform(ceiling / 2, ceiling)
    if isinstance(outcome, httpx.TransportError):
        return backoff if call.repeatable or isinstance(outcome, _NEVER_SENT) else None
    asked = retry_after(outcome)
    # 409 with Retry-After: an earlier try with the same key is still under way.
    passing = outcome.status_code in _PASSING_STATUSES or (
        outcome.status_code == 409 and asked is not None
    )
    if outcome.status_code != 429 and not (passing and call.repeatable):
        return None
    if asked is None:
        return backoff
    return max(asked, 0) if asked <= LONGEST_RETRY_AFTER_SECONDS else None
