"""Store corrections with their video."""

import asyncio
from datetime import datetime

from vivavoce_common.contracts.corrections import TranscriptRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.change_interview import command
from vivavoce_orchestrator.core.interviews.results import machine_transcript
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.core.tenants.audit import audit_as
from vivavoce_orchestrator.features.corrections import rules
from vivavoce_orchestrator.features.review.rules import Review
from vivavoce_orchestrator.infra.refusals import NotFoundError


async def correct(
    ctx: Context,
    tenant_id: str,
    key_id: str,
    interview_id: str,
    video_id: str,
    request: TranscriptRequest,
    now: datetime,
    viewer: str | None = None,
) -> Interview:
    """Correct a video's transcript in the name of a key. A repeated request changes nothing."""
    audited = False

    async def edit(interview: Interview) -> Interview:
        nonlocal audited
        if (video := interview.video(video_id)) is None:
            raise NotFoundError("video")
        machine = await machine_transcript(ctx, interview, video)
        changed = await asyncio.to_thread(  # It goes through every word, of up to two hours.
            rules.correct, interview, video, machine, request, key_id, now
        )
        if changed is not interview and not audited:
            await audit_as(
                ctx, key_id, "transcript.corrected", interview_id, now, tenant_id, viewer=viewer
            )
            audited = True
        return changed

    return await command(ctx, tenant_id, interview_id, edit, now)


async def correct_in_review(
    ctx: Context, review: Review, video_id: str, request: TranscriptRequest, now: datetime
) -> Interview:
    tenant_id, interview_id = review.interview.tenant_id, review.interview.id
    return await correct(
        ctx, tenant_id, review.issuer, interview_id, video_id, request, now, review.viewer
    )
