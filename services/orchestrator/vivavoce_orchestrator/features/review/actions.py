"""Expiring links to an interview's review page."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from vivavoce_common.contracts.privacy import Link
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.read import find_interview
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.tenants.access import check_issuer
from vivavoce_orchestrator.core.tenants.audit import audit, audit_as
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.features.playback.actions import prepare
from vivavoce_orchestrator.features.playback.rules import Playback
from vivavoce_orchestrator.infra.refusals import NotFoundError
from vivavoce_orchestrator.infra.signing import whole_second

_PURPOSE = "review"
_RECORDING_PURPOSE = "review-recording"


class Session(NamedTuple):
    """What a page needs when it is opened from the dashboard, with no link."""

    back_url: str
    headers: Mapping[str, str]
    """Sent with each correction, such as a token against forged requests."""


class Review(NamedTuple):
    """An interview, and the authority by which somebody looks at it."""

    interview: Interview
    issuer: str
    """The id of the key that is signed in, or of the key or the job that asked for the link."""
    viewer: str | None = None
    may_correct: bool = False
    session: Session | None = None


def review_path(ctx: Context, interview_id: str, issuer: str, expires_at: datetime) -> str:
    """Sign the path of a review page.

    Put `VIVAVOCE_PUBLIC_URL` before it for a link that leaves the dashboard.
    """
    return f"/review/{ctx.signer.sign_until(_PURPOSE, f'{interview_id}.{issuer}', expires_at)}"


async def create_link(
    ctx: Context, caller: Caller, interview_id: str, lifetime: timedelta, now: datetime
) -> Link:
    interview = await find_interview(ctx, caller.tenant.id, interview_id)
    await audit(ctx, caller, "review_link.created", interview.id, now)
    expires_at = whole_second(now + lifetime)
    path = review_path(ctx, interview.id, caller.key.issuer, expires_at)
    return Link(url=ctx.settings.public_url + path, expires_at=expires_at)


async def open_review(ctx: Context, token: str, now: datetime) -> Review:
    interview_id, issuer = ctx.signer.verify_at(_PURPOSE, token, now).split(".")
    ctx.store.check_reachable()
    interview = await find_interview(ctx, None, interview_id)
    await check_issuer(ctx, issuer)
    return Review(interview, issuer.partition("~")[0])


def review_in_session(caller: Caller, interview: Interview, session: Session) -> Review:
    """The review of somebody who is signed in. Their role decides whether they may correct."""
    may_correct = caller.key.may_act_as("integrator")
    return Review(interview, caller.key.id, caller.key.name, may_correct, session)


async def view(ctx: Context, review: Review, now: datetime) -> dict[str, Playback]:
    """Audit one viewing, and give the playback of each video that has a recording."""
    interview = review.interview
    await audit_as(ctx, review.issuer, "media.viewed", interview.id, now, interview.tenant_id)
    return await prepare(ctx, interview, interview.videos, now)


def pass_for(ctx: Context, playback: Playback) -> str:
    """No recording is served without its pass, so the player's many requests need no audit."""
    return ctx.signer.sign(_RECORDING_PURPOSE, playback.media.id)


def video_for(ctx: Context, review: Review, video_pass: str) -> Video:
    """The video whose recording this pass is for."""
    media_id = ctx.signer.verify(_RECORDING_PURPOSE, video_pass)
    for video in review.interview.videos:
        if video.media_id == media_id:
            return video
    raise NotFoundError("recording")
