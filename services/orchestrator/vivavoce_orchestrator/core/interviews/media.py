"""Put recordings into the media store, and take them out."""

import hashlib
from collections.abc import AsyncIterable, AsyncIterator, Collection
from datetime import datetime

from vivavoce_common.media.signatures import HEAD_BYTES, sniff
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.files import delete_files
from vivavoce_orchestrator.core.interviews.rules.media import (
    SNIFF_BYTES,
    Media,
    media_key,
    not_media,
)
from vivavoce_orchestrator.infra import idempotency
from vivavoce_orchestrator.infra.capped_stream import CappedStream
from vivavoce_orchestrator.infra.records import new_id
from vivavoce_orchestrator.infra.refusals import GoneError


class Recording:
    """A stream of bytes that measures itself as it passes, and ends at the size limit."""

    def __init__(self, chunks: AsyncIterable[bytes], max_bytes: int) -> None:
        self._source = CappedStream(chunks, max_bytes, "recording")
        self._chunks = aiter(self._source)
        self._digest = hashlib.sha256()
        self.head = b""

    @property
    def size(self) -> int:
        return self._source.size

    async def read_head(self) -> None:
        """Read enough to tell a recording, and of anything else, enough to name the cause."""
        await self._read_up_to(SNIFF_BYTES)
        if not sniff(self.head):
            await self._read_up_to(HEAD_BYTES)

    async def _read_up_to(self, size: int) -> None:
        chunks, length = [self.head], len(self.head)
        while length < size and (chunk := await anext(self._chunks, None)) is not None:
            chunks.append(chunk)
            length += len(chunk)
        self.head = b"".join(chunks)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._hash(self.head)
        async for chunk in self._chunks:
            yield self._hash(chunk)

    def describe(self, media: Media) -> Media:
        return media.but(
            stored=True,
            size=self.size,
            content_type=sniff(self.head),
            error=not_media(self.head),
            fingerprint=self._digest.hexdigest(),
        )

    def _hash(self, chunk: bytes) -> bytes:
        self._digest.update(chunk)
        return chunk


async def upload(
    ctx: Context, tenant_id: str, chunks: AsyncIterable[bytes], key: str | None, now: datetime
) -> Media:
    """Store an upload.

    A file that is no recording is stored too, and fails only the video that uses it.
    """
    recording = Recording(chunks, ctx.settings.max_media_bytes)
    await recording.read_head()
    media = Media(id=new_id("med"), tenant_id=tenant_id, created_at=now)
    try:
        await write(ctx, media, recording)
    except Exception:
        await delete_media(ctx, tenant_id, [media.id])
        raise
    upload_key = idempotency.resource_id("upl", tenant_id, key)
    media = recording.describe(media).but(upload_key=upload_key)
    while not await ctx.store.media.save(media):
        if first := await ctx.store.media.by_upload_key(upload_key):
            await delete_media(ctx, tenant_id, [media.id])
            idempotency.check_repeat(first.fingerprint, media.fingerprint)
            return first
        if not await ctx.store.media.get(media.id):
            await delete_media(ctx, tenant_id, [media.id])
            raise GoneError("upload_expired", "The upload took over a day. Send it again.")
    return media


async def write(ctx: Context, media: Media, recording: Recording) -> None:
    """Store a recording. Its record goes first, so that a crash leaves no unknown object."""
    await ctx.store.media.insert(media)
    await ctx.store.objects.put(media.key, recording)


async def delete_media(ctx: Context, tenant_id: str, media_ids: Collection[str]) -> int:
    """Delete recordings with the files that their steps stored, and count the recordings."""
    await delete_files(ctx, await ctx.store.files.of_media(media_ids))
    for media_id in media_ids:
        await ctx.store.objects.delete(media_key(tenant_id, media_id))
    return await ctx.store.media.delete(media_ids)
