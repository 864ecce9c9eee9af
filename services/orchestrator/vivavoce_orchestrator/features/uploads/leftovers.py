"""Delete what was stored for an upload that is delivered, replaced or given up."""

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.media import delete_media
from vivavoce_orchestrator.features.uploads.parts import delete_parts
from vivavoce_orchestrator.features.uploads.rules import Link
from vivavoce_orchestrator.features.uploads.store import Links, Parts


async def remove_leftovers(ctx: Context, link_id: str) -> Link | None:
    """Gives the link as it was judged."""
    # The parts are read first, so that none is of an upload that is newer than the link.
    parts = await ctx.store[Parts].of_link(link_id)
    link = await ctx.store[Links].get(link_id)
    await delete_parts(ctx, [part for part in parts if not (link and link.needs(part.upload_id))])
    if link and link.joined:
        interview = await ctx.store.interviews.get(link.interview_id)
        spare = {media_id for media_id, source in link.joined.items() if not link.needs(source)}
        used = {*(interview.media_ids if interview else ()), link.upload and link.upload.media_id}
        await delete_media(ctx, link.tenant_id, spare - used)
    return link
