"""What a caller sees of an erasure."""

import asyncio

from tests.support.api import ok, problem
from tests.support.waiting import until


async def test_erased_interview_is_gone_at_once_and_leaves_one_receipt(start_system):
    system = await start_system(handlers="none")
    api = system.api
    (await system.worker()).answer_all()
    body, key = await api.request_for(2), {"Idempotency-Key": "application-1"}
    interview = await api.ended(ok(await api.post("/api/v1/interviews", json=body, headers=key)))
    path = f"/api/v1/interviews/{interview['id']}"
    link = ok(await api.post(f"{path}/review-link"))["url"]
    await until(lambda: system.database().events.count_documents({}) == 3)

    replies = await asyncio.gather(api.delete(path), api.delete(path))
    assert [reply.status_code for reply in replies] == [202, 202]
    assert ok(replies[0])["id"] == ok(replies[1])["id"] == ok(await api.delete(path))["id"]
    receipt_path = replies[0].headers["Location"]
    assert ok(await api.get(receipt_path))["status"] == "processing"
    step_id = interview["videos"][0]["steps"]["echo"]["jobId"]
    for gone in (path, f"/analysis/result/{interview['id']}", f"/api/v1/jobs/{step_id}"):
        problem(await api.get(gone), 404, "not_found")
    problem(await api.post(f"{path}/review-link"), 404, "not_found")
    assert (await api.get(link)).status_code == 404
    assert ok(await api.get("/api/v1/interviews"))["items"] == []
    problem(await api.post("/api/v1/interviews", json=body, headers=key), 410, "erased")
    assert not (await api.post("/api/v1/interviews", json=body)).is_success

    await start_system()
    await until(lambda: system.database().events.count_documents({}) == 4)
    receipt = ok(await api.get(receipt_path))
    assert (receipt["status"], bool(receipt["completedAt"])) == ("completed", True)
    counts = {"interviews": 1, "videos": 2, "media": 2, "results": 2, "events": 3}
    assert counts.items() <= receipt["counts"].items()
    [event] = ok(await api.get("/api/v1/events"))["items"]
    assert (event["type"], event["data"]) == ("interview.erased", {"erasureId": receipt["id"]})
    audited = ok(await api.get("/api/v1/audit?action=interview.erased"))["items"]
    assert {entry["subject"] for entry in audited} == {interview["id"]}


async def test_erasing_a_candidate_takes_their_interviews_and_nobody_elses(system):
    candidate = "eu/Çağla Şen/17"
    acme, other = await system.tenant("acme"), await system.tenant("other")
    for _ in range(2):
        await acme.submit(candidateId=candidate)
    namesake, neighbour = (
        await other.submit(candidateId=candidate),
        await acme.submit(candidateId="eu"),
    )

    receipt = ok(await acme.delete(f"/api/v1/candidates/{candidate}"))
    assert receipt["counts"]["interviews"] == 2
    listed = ok(await acme.get("/api/v1/interviews"))["items"]
    assert [interview["id"] for interview in listed] == [neighbour["id"]]
    await other.read(namesake)
    [event] = await until(lambda: system.events("acme"))
    assert (event.type, event.data) == ("candidate.erased", {"erasureId": receipt["id"]})
    assert system.database().media.count_documents({}) == 2

    nothing = ok(await acme.delete(f"/api/v1/candidates/{candidate}"))
    assert (nothing["id"] != receipt["id"], nothing["counts"]["interviews"]) == (True, 0)
    problem(await acme.delete("/api/v1/candidates/"), 422, "invalid_request")
