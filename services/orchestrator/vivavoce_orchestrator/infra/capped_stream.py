"""A stream of bytes with a size limit."""

from collections.abc import AsyncIterable, AsyncIterator

from vivavoce_orchestrator.infra.refusals import TooLargeError


class CappedStream:
    """Counts its bytes as they pass, and past the limit raises TooLargeError for the `thing`."""

    def __init__(self, chunks: AsyncIterable[bytes], max_bytes: int, thing: str) -> None:
        self._chunks = chunks
        self._max_bytes = max_bytes
        self._thing = thing
        self.size = 0

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._chunks:
            self.size += len(chunk)
            if self.size > self._max_bytes:
                raise TooLargeError(self._thing, self._max_bytes)
            yield chunk
