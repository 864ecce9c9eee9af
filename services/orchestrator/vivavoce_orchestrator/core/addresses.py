"""Check a caller's URL at submission, so that a forbidden address is refused at once."""

import asyncio
from contextlib import suppress

import httpx

from vivavoce_common.contracts.errors import JobError
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.infra.address_rules import AddressRule
from vivavoce_orchestrator.infra.outbound import allowed_addresses
from vivavoce_orchestrator.infra.refusals import InvalidError

LOOKUP_SECONDS = 0.5
"""A slow name server must not hold up a request for the sake of a better error."""


async def check_address(ctx: Context, field: str, url: str | None) -> None:
    """Refuse a URL whose host we may not connect to.

    A name that does not resolve now passes: every connection is checked again anyway.
    """
    if url is None:
        return
    rule = AddressRule.allowing(ctx.settings.outbound_allow)
    try:
        with suppress(OSError, UnicodeError, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                await allowed_addresses(rule, httpx.URL(url).raw_host.decode())
    except JobError as failure:
        raise InvalidError(failure.error.code, f"{field}: {failure.error.message}") from None
