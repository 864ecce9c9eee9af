"""Cut a request's body into parts, each of which waits in a temporary file until it is stored.

Memory then does not grow with the number of slow senders.
"""

import asyncio
import tempfile
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable
from typing import IO, NamedTuple

from vivavoce_orchestrator.infra.media_store import CHUNK_BYTES
from vivavoce_orchestrator.infra.refusals import RefusalError, UnavailableError

PART_BYTES = 4 * 2**20
"""With `PART_SECONDS`, the most that a client sends again after a replica was killed."""
PART_SECONDS = 5.0
SILENCE_SECONDS = 60.0
"""A sender that is silent for this long has lost its connection without being able to say so."""


class SilenceError(RefusalError):
    status = 408


class Spooled(NamedTuple):
    file: IO[bytes]
    size: int
    is_last: bool

    async def chunks(self) -> AsyncIterator[bytes]:
        self.file.seek(0)
        while chunk := await asyncio.to_thread(self.file.read, CHUNK_BYTES):
            yield chunk


class Spool:
    """Where the body breaks off, what arrived is still given, and `failure` says why."""

    def __init__(self, body: AsyncIterable[bytes], check_size: Callable[[int], None]) -> None:
        self.failure: Exception | None = None
        self._body = aiter(body)
        self._check_size = check_size
        self._received = 0
        self._ended = False
        self._reading: asyncio.Future[bytes | None] | None = None

    async def parts(self) -> AsyncGenerator[Spooled, None]:
        """Each is valid until the next is asked for. The last may be empty."""
        try:
            while not self._ended:
                with tempfile.TemporaryFile() as file:
                    size = await self._fill(file)
                    if size or self._ended:
                        yield Spooled(file, size, self._ended)
        except OSError as error:
            detail = f"The orchestrator's temporary folder failed: {error.strerror}. Check TMPDIR."
            raise UnavailableError("media_store_unavailable", detail, PART_SECONDS) from error
        finally:
            if self._reading:
                self._reading.cancel()

    async def _fill(self, file: IO[bytes]) -> int:
        size, deadline = 0, time.monotonic() + PART_SECONDS
        # It reads one chunk past a full part, so that a body which is too long completes nothing.
        while (chunk := await self._peek(deadline)) is not None and size < PART_BYTES:
            self._reading = None
            self._received += len(chunk)
            await asyncio.to_thread(file.write, chunk)
            size += len(chunk)
        file.flush()
        return size

    async def _peek(self, deadline: float) -> bytes | None:
        """The next chunk, or None at the deadline or the end. Cancelling a read would end it."""
        if self._reading is None:
            self._reading = asyncio.ensure_future(self._read())
        if (seconds := deadline - time.monotonic()) > 0:
            await asyncio.wait([self._reading], timeout=seconds)
        if not self._reading.done():
            return None
        chunk = self._reading.result()
        self._ended = chunk is None
        self._check_size(self._received + len(chunk or b""))
        return chunk

    async def _read(self) -> bytes | None:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                return await anext(self._body, None)
        except TimeoutError:
            self.failure = SilenceError("timeout", "body: it stopped arriving. Resume the upload.")
        except Exception as error:
            self.failure = error
        return None
