"""Ask a language model: a caller's prompt, or the digest of one answer."""

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.errors import JobError
from vivavoce_common.contracts.prompts import Digest, PromptRequest, PromptResult
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.results import inputs_of, transcripts_of
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.features.prompts import rules as digest
from vivavoce_orchestrator.features.prompts.language_model import CUT_OFF, complete
from vivavoce_orchestrator.features.prompts.settings import PromptSettings

QUEUE = Queue(concurrency=2, timeout_seconds=600)


async def handle(ctx: Context, job: Job) -> PromptResult | Digest:
    if job.step:
        [inputs] = await inputs_of(ctx, [job])
        return await _digest(ctx, inputs["speech"])
    request = PromptRequest.model_validate_json(job.payload)
    reply = await complete(
        ctx.settings_of(PromptSettings),
        await _transcripts(ctx, job.interview_id) if job.interview_id else None,
        request.prompt,
        model=request.model,
        max_tokens=request.max_tokens,
        temperature=request.temperature,
    )
    if reply.finish_reason == CUT_OFF and not reply.text:
        raise JobError(
            "model_cut_off", "The model ran out of tokens before it answered. Raise maxTokens."
        )
    return reply


async def _digest(ctx: Context, result: JsonObject) -> Digest:
    if not result.get("text"):
        return Digest()
    speech = SpeechResult.model_validate(result)
    for limit in digest.TOKEN_LIMITS:
        reply = await complete(
            ctx.settings_of(PromptSettings),
            digest.INSTRUCTIONS,
            speech.text,
            max_tokens=limit,
            temperature=0,
        )
        if reply.finish_reason != CUT_OFF:
            break
    else:
        raise JobError("model_cut_off", f"The model did not finish within {limit:,} tokens.")
    if not reply.text.strip():
        raise JobError("model_refused", "The model's reply was empty.")
    checked = digest.check(reply.text, speech.words)
    return checked.model_copy(update={"model": reply.model, "usage": reply.usage})


async def _transcripts(ctx: Context, interview_id: str) -> str:
    """Read an interview's questions and transcripts for a prompt.

    The job itself holds no copy of them.
    """
    interview = await ctx.store.interviews.get(interview_id)
    videos = {interview.step_id(v, "speech"): v for v in interview.videos} if interview else {}
    speech = await transcripts_of(ctx, [interview] if interview else [])
    if not speech:
        raise JobError("no_transcript", "The interview has no speech result.")
    answers = (
        f"Question: {video.question or video.id}\nAnswer: {speech[step].text}"
        for step, video in videos.items()
        if step in speech
    )
    return "\n\n".join(("These are the transcripts of a recorded job interview.", *answers))
