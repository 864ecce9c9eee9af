import uuid

import pytest

from vivavoce import ApiError, AsyncClient, Video
from vivavoce.sample import answers

(FIRST, QUESTION), (SECOND, _) = answers()[:2]


def test_interview_goes_from_submission_through_a_retake_to_erasure(stack):
    candidate = f"Ayşe {uuid.uuid4()}"
    with stack.client() as client:
        video = Video(path=FIRST, id="q1", question=QUESTION)
        options = {"analyses": ["speech"], "open": True, "idempotency_key": str(uuid.uuid4())}
        interview = client.submit(candidate, [video], **options)
        assert client.submit(candidate, [video], **options).id == interview.id

        assert client.retake(interview.id, "q1", SECOND).videos[0].retake_pending
        client.close_interview(interview.id)
        ended = client.wait(interview.id)
        assert (ended.status, ended.videos[0].revision) == ("completed", 2)

        assert [found.id for found in client.interviews(candidate_id=candidate)] == [interview.id]
        assert "-->" in client.captions(interview.id, "q1")
        assert client.review_link(interview.id).url.startswith(stack.describe()["url"])
        receipt = client.erase(interview.id)
        assert client.erasure(receipt.id).id == receipt.id
        with pytest.raises(ApiError) as raised:
            client.get(interview.id)
        assert raised.value.status == 404


async def test_async_client_retries_cancels_and_reads_the_feed(stack, tmp_path):
    (empty := tmp_path / "empty.mp4").touch()
    async with AsyncClient(**stack.settings()) as client:
        failing = await client.submit("c-async", [empty], analyses=["face"])
        assert (await client.wait(failing.id)).status == "failed"
        await client.retry(failing.id)
        assert (await client.wait(failing.id)).status == "failed"

        unfinished = await client.submit("c-async", [], open=True)
        assert (await client.cancel(unfinished.id)).status == "cancelled"

        told = set()
        while ("interview.cancelled", unfinished.id) not in told:
            told = {(event.type, event.data.get("interviewId")) async for event in client.events()}
        assert ("interview.failed", failing.id) in told
