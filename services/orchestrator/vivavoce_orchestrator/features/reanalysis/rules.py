"""Which steps a request runs again, and with what options."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from vivavoce_common.contracts.submissions import ReanalysisRequest
from vivavoce_orchestrator.core.interviews.rules import commands
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.jobs.rules.job import GIVEN_UP, Job
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH, Analysis, Catalog
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant, check_no_hold, check_policy
from vivavoce_orchestrator.infra.refusals import ConflictError, InvalidError


def reanalyze(
    interview: Interview,
    steps: Collection[Job],
    request: ReanalysisRequest,
    tenant: Tenant,
    catalog: Catalog,
) -> Interview:
    """Give the chosen videos the request's options, and ask for new runs of their steps.

    A request that covers every video changes the interview's own options too, so that they hold for
    answers that are added later.
    """
    commands.check_not_cancelled(interview)
    pipeline = catalog.pipeline(request.analyses or ())
    failed = {job.id for job in steps if job.state in GIVEN_UP and not job.has_result}
    takes = _chosen_takes(interview, request.video_ids, failed)
    interview = interview.but(tenant_vocabulary=tenant.vocabulary)
    if request.video_ids is None and len({take.id for take in takes}) == len(interview.videos):
        interview = interview.but(
            analyses=tuple(dict.fromkeys((*interview.analyses, *(request.analyses or ())))),
            pipeline=interview.pipeline | _beyond(interview.pipeline, pipeline),
            **_options(request),
        )

    held = {job.id for job in steps if job.has_result}
    known = {job.id for job in steps} - failed
    for earlier in takes:
        added = earlier.added | _beyond(interview.pipeline_of(earlier), pipeline)
        take = earlier.but(added=added, **_options(request))
        lacking = [name for name in pipeline if interview.step_id(take, name) not in known]
        names = request.analyses or interview.pipeline_of(take)
        if any(interview.step_id(take, name) in held for name in names):
            check_no_hold(tenant.policy)  # The new result deletes the earlier one.
        check_policy(
            tenant.policy,
            expressions=interview.options(take)["expressions"],
            has_consent=bool(interview.consent),
        )
        interview = commands.reopen(
            interview, commands.run_again(interview, take, [*names, *lacking])
        )
    return interview


def _chosen_takes(
    interview: Interview, video_ids: Sequence[str] | None, failed: Collection[str]
) -> list[Video]:
    """The answers and their pending retakes, of the videos that have a recording to analyse."""
    for video_id in video_ids or ():
        if interview.video(video_id) is None:
            raise InvalidError("invalid_request", f"videoIds: it has no video {video_id!r}.")
    takes = [
        take
        for video in interview.videos
        for take in video.takes
        if (video_ids is None or video.id in video_ids)
        and (take is video or take.status == "processing")
        and not (take.media_deleted or interview.step_id(take, FETCH) in failed)
    ]
    missing = sorted(set(video_ids or ()) - {take.id for take in takes})
    if missing or not takes:
        whose = f"The video {missing[0]!r}" if missing else "The interview"
        raise ConflictError(
            "media_missing",
            f"{whose} has no recording: retention deleted it, or none arrived. Send it again.",
        )
    return takes


def _options(request: ReanalysisRequest) -> dict[str, Any]:
    vocabulary = None if request.vocabulary is None else tuple(request.vocabulary)
    given = {
        "language": request.language,
        "vocabulary": vocabulary,
        "expressions": request.expressions,
    }
    return {name: value for name, value in given.items() if value is not None}


def _beyond(had: Collection[str], wanted: Mapping[str, Analysis]) -> dict[str, Analysis]:
    return {name: analysis for name, analysis in wanted.items() if name not in had}
