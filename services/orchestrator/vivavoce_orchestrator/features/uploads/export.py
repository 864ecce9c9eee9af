"""An interview's upload links and unfinished uploads, for its candidate's export."""

from functools import partial

from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.holdings import HeldFile, Holding, Section
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.features.uploads.parts import read_parts
from vivavoce_orchestrator.features.uploads.rules import chain
from vivavoce_orchestrator.features.uploads.store import Links, Parts


async def export_uploads(ctx: Context, interview: Interview) -> list[Holding]:
    links = await ctx.store[Links].of_interviews([interview.id])
    held: list[Holding] = [Section(Links.name, [link.model_dump() for link in links], "link")]
    for link in links:
        if link.upload and link.upload.offset and not link.delivered:
            parts = chain(await ctx.store[Parts].of_link(link.id), link.upload)
            size, read = sum(part.size for part in parts), partial(read_parts, ctx, parts)
            held.append(HeldFile("upload", link.video_id, None, size, read))
    return held
