"""Find what candidates said.

An index only proposes interviews. The hits are read from their results, so nothing that was erased
or retaken is found, however far an index lags.
"""

from collections.abc import Sequence
from operator import attrgetter

import structlog

from vivavoce_common.contracts.search import SearchHit
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.results import transcripts_of
from vivavoce_orchestrator.features.search.rules import moments, query_terms
from vivavoce_orchestrator.features.search.server import SearchServerError, server_of
from vivavoce_orchestrator.features.search.store import Transcripts

log = structlog.get_logger()


async def search(ctx: Context, tenant_id: str, query: str, limit: int) -> list[SearchHit]:
    """Find the moments that match a query, the newest interviews first."""
    wanted = query_terms(query)
    proposed = await _propose(ctx, tenant_id, wanted, limit) if wanted else []
    interviews = await ctx.store.interviews.get_readable(proposed)
    hits: list[SearchHit] = []
    for interview in sorted(interviews.values(), key=attrgetter("created_at", "id"), reverse=True):
        if len(hits) >= limit:
            break
        speech = await transcripts_of(ctx, [interview] if interview.tenant_id == tenant_id else [])
        hits += [
            SearchHit(
                interview_id=interview.id,
                candidate_id=interview.candidate_id,
                video_id=video.id,
                start=moment.start,
                snippet=moment.snippet,
            )
            for video in interview.videos
            if (said := speech.get(interview.step_id(video, "speech")))
            for moment in moments(said.words, wanted)
        ]
    return hits[:limit]


async def probe(ctx: Context) -> str | None:
    """What is wrong with the search server, if anything."""
    try:
        if server := server_of(ctx):
            await server.ping()
    except SearchServerError as error:
        return str(error)
    return None


async def _propose(ctx: Context, tenant_id: str, wanted: Sequence[str], limit: int) -> list[str]:
    if server := server_of(ctx):
        try:
            # The server pools an interview's answers, and a hit needs all the terms in one.
            proposed: list[str] = []
            async for page in server.matching(tenant_id, wanted):
                ruled_out = await ctx.store[Transcripts].ruled_out(page, wanted)
                proposed += [each for each in page if each not in ruled_out]
                if len(proposed) >= limit:
                    break
            return proposed[:limit]
        except SearchServerError as error:
            log.warning("search.answered_from_mongodb", error=str(error))
    return await ctx.store[Transcripts].matching(tenant_id, wanted, limit)
