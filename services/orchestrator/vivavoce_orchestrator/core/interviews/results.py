"""Read the current results of videos. Every reader of a step's result goes through here.

A video's current results are those of the take that callers see, whatever retake is pending,
with its transcript corrected. They come by the id of their step: `interview.step_id(video, name)`.
"""

from collections.abc import Collection, Sequence

from pydantic_core import from_json

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.rules.interview import Interview, Video
from vivavoce_orchestrator.core.interviews.rules.transcript import corrected
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.infra import exact_json


async def results_of(
    ctx: Context, interviews: Collection[Interview], only: Collection[str] | None = None
) -> dict[str, JsonObject]:
    """Read the results of every analysis, or `only` those of the steps with these ids."""
    step_ids = [
        step_id
        for interview in interviews
        for video in interview.videos
        for name in interview.pipeline_of(video)
        if (step_id := interview.step_id(video, name)) and (only is None or step_id in only)
    ]
    return await _read(ctx, interviews, step_ids)


async def transcripts_of(
    ctx: Context, interviews: Collection[Interview]
) -> dict[str, SpeechResult]:
    """Read the speech results."""
    steps = {each.step_id(video, "speech") for each in interviews for video in each.videos}
    results = await results_of(ctx, interviews, steps)
    return {step_id: SpeechResult.model_validate(each) for step_id, each in results.items()}


async def inputs_of(ctx: Context, steps: Sequence[Job]) -> list[dict[str, JsonObject]]:
    """For each of these steps, read the results that it needs, by the name of their analysis."""
    needs: list[dict[str, str]] = [exact_json.decode(job.payload)["needs"] for job in steps]
    heard = (job.interview_id for job, each in zip(steps, needs, strict=True) if "speech" in each)
    interviews = (await ctx.store.interviews.get_many(set(filter(None, heard)))).values()
    results = await _read(ctx, interviews, {step for each in needs for step in each.values()})
    return [{name: results.get(step_id, {}) for name, step_id in each.items()} for each in needs]


async def machine_transcript(
    ctx: Context, interview: Interview, video: Video
) -> SpeechResult | None:
    """Read a video's speech result as its analyzer gave it."""
    texts = await ctx.store.jobs.results([interview.step_id(video, "speech")])
    return next(map(SpeechResult.model_validate_json, texts.values()), None)


async def _read(
    ctx: Context, interviews: Collection[Interview], step_ids: Collection[str]
) -> dict[str, JsonObject]:
    texts = await ctx.store.jobs.results(step_ids)
    results = {step_id: from_json(text) for step_id, text in texts.items()}
    for interview in interviews:
        for video in interview.videos:
            if video.edits and (step_id := interview.step_id(video, "speech")) in results:
                speech = corrected(SpeechResult.model_validate(results[step_id]), video.edits)
                results[step_id] = speech.model_dump(mode="json", exclude_unset=True)
    return results
