import json
from datetime import datetime, timedelta

import pytest
from starlette.responses import JSONResponse, Response

from tests.support.api import ok, problem
from tests.support.language_model import language_model

PATH = "/api/v1/prompts"
COMPLETIONS = "/v1/chat/completions"
SAID = "I rebuilt our billing system in three months with a team of four."
SPEECH = {
    "measurable": True,
    "text": SAID,
    "words": [
        {"text": text, "start": n, "end": n + 1, "confidence": 1}
        for n, text in enumerate(SAID.split())
    ],
}


def completion(text, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    return JSONResponse({"model": "small-1", "choices": [choice], "usage": usage})


@pytest.fixture
async def prompting(start_system, web):
    return await start_system(prompt_url=web.url + "/v1", prompt_key="k3y", prompt_model="small")


async def digested(system, speech=SPEECH):
    interview = await system.api.submit(
        [{"mediaId": await system.api.upload(), "question": "Proudest work?"}], analyses=["digest"]
    )
    await (await (await system.worker("speech")).take()).complete(speech)
    return await system.api.ended(interview)


async def test_prompt_and_digest_are_refused_until_the_service_is_set_up(system):
    interview = await system.api.request_for(analyses=["digest"])
    for path, body in ((PATH, {"prompt": "Hi"}), ("/api/v1/interviews", interview)):
        assert "VIVAVOCE_PROMPT_URL" in problem(
            await system.api.post(path, json=body), 422, "not_configured"
        )


async def test_prompt_runs_once_and_records_its_token_use(prompting, web):
    web.serve(COMPLETIONS, completion("Hello"))
    api, key = prompting.api, {"Idempotency-Key": "p"}
    body = {"prompt": "Hi", "maxTokens": 9, "temperature": 0.5}
    job = await api.job(ok(await api.post(PATH, json=body, headers=key))["id"], status="completed")
    assert (job["result"]["text"], job["result"]["generated"]) == ("Hello", True)
    assert job["result"]["usage"] == {"promptTokens": 11, "completionTokens": 7, "totalTokens": 18}

    assert ok(await api.post(PATH, json=body, headers=key)) == job
    problem(await api.post(PATH, json={"prompt": "Bye"}, headers=key), 409, "idempotency_conflict")
    [sent] = web.seen
    assert sent.headers["Authorization"] == "Bearer k3y"
    messages = [{"role": "user", "content": "Hi"}]
    assert json.loads(sent.body) == {
        "messages": messages,
        "model": "small",
        "max_tokens": 9,
        "temperature": 0.5,
    }
    assert [event["type"] for event in ok(await api.get("/api/v1/events?wait=30"))["items"]] == [
        "job.completed"
    ]


async def test_429_waits_for_retry_after_and_400_is_final(prompting, web):
    api = prompting.api
    web.serve(COMPLETIONS, Response(status_code=429, headers={"Retry-After": "600"}))
    job = await api.job(ok(await api.post(PATH, json={"prompt": "Hi"}))["id"], status="delayed")
    wait = datetime.fromisoformat(job["runAt"]) - datetime.fromisoformat(job["log"][-1]["at"])
    assert wait == timedelta(seconds=600)

    web.serve(COMPLETIONS, Response("no such model", 400))
    job = await api.job(ok(await api.post(PATH, json={"prompt": "Hi"}))["id"], status="failed")
    assert job["attempts"] == 1
    assert "no such model" in job["error"]["message"]


async def test_digest_keeps_true_quotations_and_a_prompt_can_read_the_transcripts(prompting, web):
    true, false = 'They "rebuilt our billing system".', 'They "saved a million". I rate it 9/10.'
    web.serve(COMPLETIONS, completion(f"{true} {false}"))
    interview = await digested(prompting)
    digest = interview["videos"][0]["results"]["digest"]
    assert (digest["generated"], digest["summary"], digest["removedSentences"]) == (True, true, 2)
    assert digest["quotations"] == [{"text": "rebuilt our billing system", "start": 1, "end": 5}]

    body = {"prompt": "Which tools?", "interviewId": interview["id"]}
    job = await prompting.api.job(
        ok(await prompting.api.post(PATH, json=body))["id"], status="completed"
    )
    assert (
        f"Question: Proudest work?\nAnswer: {SAID}"
        in json.loads(web.seen[-1].body)["messages"][0]["content"]
    )
    problem(await (await prompting.tenant("other")).post(PATH, json=body), 404, "not_found")
    ok(await prompting.api.delete(f"/api/v1/interviews/{interview['id']}"))
    problem(await prompting.api.get(f"/api/v1/jobs/{job['id']}"), 404, "not_found")


async def test_silent_answer_is_not_sent_to_the_model(prompting, web):
    interview = await digested(prompting, {"measurable": False, "reason": "no_speech"})
    assert (interview["videos"][0]["results"]["digest"]["summary"], web.seen) == ("", [])


def reasoning_model(seen):
    """Answers as OpenAI's reasoning models do, and thinks for 1,000 tokens first."""
    body = json.loads(seen.body)
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    for name, message in refusals.items():
        if name in body:
            return JSONResponse({"error": {"message": message, "param": name}}, 400)
    if body["max_completion_tokens"] <= 1000:
        return completion("", "length")
    return completion("They rebuilt a system.")


async def test_reasoning_model_writes_digests_and_answers_prompts(prompting, web):
    web.serve(COMPLETIONS, reasoning_model)
    digest = (await digested(prompting))["videos"][0]["results"]["digest"]
    assert digest["summary"] == "They rebuilt a system."

    async def ask(tokens, status):
        body = {"prompt": "Hi", "maxTokens": tokens, "temperature": 0}
        return await prompting.api.job(
            ok(await prompting.api.post(PATH, json=body))["id"], status=status
        )

    assert (await ask(2000, "completed"))["result"]["text"] == "They rebuilt a system."
    assert (await ask(10, "failed"))["error"]["code"] == "model_cut_off"


async def test_digest_is_only_ever_a_finished_answer(prompting, web):
    worker = await prompting.worker("speech")
    for reply, expected in [
        (completion("<think>They seem weak.</think>\n\nThey built it."), "They built it."),
        (completion("They seem weak.\n</think>They built it."), "They built it."),
        (completion("<think>They seem", "length"), "model_cut_off"),
        (completion("They built it. They did not", "length"), "model_cut_off"),
        (completion(None, refusal="I cannot help."), "model_refused"),
        (completion("They", "content_filter"), "model_refused"),
        (completion("<think>Hm.</think>"), "model_refused"),
    ]:
        web.serve(COMPLETIONS, reply)
        interview = await prompting.api.submit(analyses=["digest"])
        await (await worker.take()).complete(SPEECH)
        [video] = (await prompting.api.ended(interview))["videos"]
        digest, error = video["results"].get("digest"), video["steps"]["digest"]["error"]
        assert (digest["summary"] if digest else error["code"]) == expected


@pytest.mark.heavy
async def test_real_model_answers_a_prompt_and_writes_a_digest(start_system, tmp_path):
    async with language_model(tmp_path) as url:
        system = await start_system(prompt_url=url)
        body = {"prompt": "What is the capital of France?", "maxTokens": 20, "temperature": 0}
        job = await system.api.job(
            ok(await system.api.post(PATH, json=body))["id"], status="completed"
        )
        assert "Paris" in job["result"]["text"]
        assert 0 < job["result"]["usage"]["completionTokens"] <= 20

        digest = (await digested(system))["videos"][0]["results"]["digest"]
        assert digest["usage"]["completionTokens"] > 0
        assert digest["summary"] or digest["removedSentences"]
