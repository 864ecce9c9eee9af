"""What the API does with requests that are malformed, oversized, unusual or repeated."""

import asyncio
import json
import tempfile
from decimal import Decimal

from tests.support.api import ok, problem, video_bytes
from vivavoce_common.contracts import base

PATH = "/api/v1/interviews"
VIDEO = {"videoUrl": "http://127.0.0.1:9/a.mp4"}


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


async def test_malformed_request_gets_422_naming_the_field(start_system):
    system = await start_system(handlers="none")
    cases = [
        ({"candidateId": None}, "candidateId: Field required"),
        ({"candidateId": 17}, "candidateId: "),
        ({"candidate_id": "c"}, "candidate_id: Unknown field; did you mean candidateId?"),
        (
            {"videos": [{"videoURL": "x"}]},
            "videos[0].videoURL: Unknown field; did you mean videoUrl?",
        ),
        ({"videos": [VIDEO, {"videoUrl": "file:///etc/passwd"}]}, "videos[1].videoUrl: "),
        ({"videos": [{}]}, "exactly one of videoUrl and mediaId"),
        ({"videos": []}, "videos: give at least one"),
        ({"videos": [VIDEO] * 101}, "videos: List should have at most 100"),
        ({"videos": [VIDEO | {"id": "2"}, VIDEO]}, "videos: give each an id of its own"),
        ({"language": "Turkish"}, "language: give a language code"),
        ({"priority": "urgent"}, "priority: "),
        ({"startAt": "2027-01-01T10:00:00"}, "startAt: Input should have timezone"),
        ({"startAt": 5}, "startAt: give an RFC 3339 time"),
        ({"open": True, "closeAt": "2020-01-01T00:00:00Z"}, "closeAt: it has passed"),
        ({"metadata": {"a": "x" * 70_000}}, "metadata: keep it within 65536"),
        ({"metadata": nested(33)}, "metadata: nest it at most 32"),
    ]
    for fields, expected in cases:
        reply = await system.api.post(PATH, json={"candidateId": "c", "videos": [VIDEO]} | fields)
        assert expected in problem(reply, 422, "invalid_request")

    body = await system.api.request_for([VIDEO], analyses=["fase"])
    assert "'fase'" in problem(await system.api.post(PATH, json=body), 422, "unknown_analysis")
    for text in (b"{", b"\xff\xfe\xfa", b'{"a": NaN}', b"[" * 100_000, b'{"a": "\\ud800"}'):
        problem(await system.api.post(PATH, content=text), 422, "invalid_json")
    problem(await system.api.post(PATH, content=b" " * 5_000_000), 413, "too_large")
    assert ok(await system.api.get(PATH))["items"] == []


async def test_request_without_a_good_key_gets_401(system):
    problem(await (await system.client()).get(PATH), 401, "missing_key")
    problem(await (await system.client("guess")).get(PATH), 401, "invalid_key")


async def test_metadata_comes_back_as_sent(system):
    metadata = (
        '{"$set":{"a.b":123456789012345678901234567890},"\\u0000":1e400,"ş":[null,0.1,1.10],'
        '"pi":3.14159265358979323846264338}'
    )
    body = json.dumps(await system.api.request_for(metadata="HERE")).replace('"HERE"', metadata)
    accepted = await system.api.post(PATH, content=body)
    read = await system.api.get(accepted.headers["Location"])
    step = await (await system.worker()).take()
    for text in (accepted.text, read.text, step.message.body):
        assert json.loads(text, parse_float=Decimal)["metadata"] == json.loads(
            metadata, parse_float=Decimal
        )


async def test_body_is_read_as_people_send_it(system):
    for language, encoding in (("TR", "utf-8-sig"), ("tr-TR", "utf-16"), ("tr_TR", "utf-8")):
        body = await system.api.request_for(language=language, candidateId="Işık", priority=None)
        form = {"Content-Type": "application/x-www-form-urlencoded"}  # What `curl -d` says.
        content = json.dumps(body, ensure_ascii=False).encode(encoding)
        accepted = ok(await system.api.post(PATH, content=content, headers=form))
        assert (accepted["language"], accepted["candidateId"]) == ("tr", "Işık")


async def test_racing_requests_with_one_key_give_one_interview(start_system):
    replicas = [await start_system(), await start_system()]
    api, key = replicas[0].api, {"Idempotency-Key": "k-1"}
    body = await api.request_for()
    replies = await asyncio.gather(
        *(each.api.post(PATH, json=body, headers=key) for each in replicas * 10)
    )
    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {
        (202, replies[0].json()["id"])
    }
    assert len(ok(await api.get(PATH))["items"]) == 1

    reordered = dict(reversed(body.items()))
    assert ok(await api.post(PATH, json=reordered, headers=key))["id"] == replies[0].json()["id"]
    problem(
        await api.post(PATH, json=body | {"candidateId": "c-2"}, headers=key),
        409,
        "idempotency_conflict",
    )
    other = await replicas[0].tenant("other")
    assert (
        ok(await other.post(PATH, json=await other.request_for(), headers=key))["id"]
        != replies[0].json()["id"]
    )


async def test_repeated_upload_is_stored_once(system, tmp_path):
    def upload(content):
        return system.api.post("/api/v1/media", content=content, headers={"Idempotency-Key": "u"})

    replies = await asyncio.gather(*(upload(video_bytes()) for _ in range(5)))
    assert len({ok(reply)["mediaId"] for reply in replies}) == 1
    problem(await upload(b"something else"), 409, "idempotency_conflict")
    assert [file.read_bytes() for file in tmp_path.glob("media/*/*/*")] == [video_bytes()]


async def test_upload_belongs_to_one_video_of_its_own_tenant(system):
    form = {"data": {"note": "first"}, "files": {"file": ("a.mp4", video_bytes())}}
    reply = await system.api.post("/api/v1/media", **form)
    assert reply.status_code == 201
    body = await system.api.request_for([reply.json()])
    problem(await (await system.tenant("other")).post(PATH, json=body), 422, "unknown_media")

    racing = await asyncio.gather(*(system.api.post(PATH, json=body) for _ in range(4)))
    assert sorted(each.status_code for each in racing) == [202, 409, 409, 409]
    assert (await (await (await system.worker()).take()).get_video()).content == video_bytes()
    wrong_name = await system.api.post("/api/v1/media", files={"video": b"x"})
    assert "file" in problem(wrong_name, 422, "invalid_request")


async def test_upload_over_the_limit_is_refused_and_leaves_nothing(start_system, tmp_path):
    system = await start_system(max_media_bytes=100_000)

    async def unannounced():
        for _ in range(20):
            yield bytes(10_000)

    for content in (bytes(100_001), unannounced()):
        assert "100,000" in problem(
            await system.api.post("/api/v1/media", content=content), 413, "too_large"
        )
    assert list(tmp_path.glob("media/*/*")) == []


async def test_callback_needs_the_token_of_its_own_step(system):
    interview = await system.api.submit()
    step = await (await system.worker()).take()
    url, anyone = step.body["callbackUrl"], await system.client()
    for forged in (
        url[:-2],
        url.split("?")[0],
        url.replace(".1.1.", ".1.2."),
        url.replace("echo", "other"),
        url + "ş",
    ):
        problem(await anyone.post(forged, json={}), 401, "invalid_token")
    assert (await system.api.read(interview))["videos"][0]["results"] == {}


async def test_invalid_result_is_refused_and_a_valid_one_still_wins(system):
    interview = await system.api.submit(analyses=["face"])
    step = await (await system.worker("face")).take()
    assert "measurable" in problem(await step.post({"faces": 1}), 422, "invalid_result")
    ok(await step.complete({"measurable": False, "reason": "no_face"}))
    assert (await system.api.ended(interview))["status"] == "completed"


async def test_only_the_first_unknown_fields_are_looked_up(system, monkeypatch):
    searches = []
    monkeypatch.setattr(base, "get_close_matches", lambda name, *_, **__: searches.append(name))
    body = dict.fromkeys((f"field{n}" for n in range(190_000)), 1)
    reply = await system.api.post("/api/v1/interviews", json=body)
    assert problem(reply, 422, "invalid_request").startswith("field0: Unknown field")
    assert len(searches) == base.MAX_UNKNOWN_FIELDS_NAMED


async def test_fragment_of_a_file_is_not_taken_for_a_recording(system):
    content = video_bytes()
    size = len(content)

    async def upload(content_range):
        headers = {"Content-Range": content_range}
        return await system.api.post("/api/v1/media", content=content, headers=headers)

    for part in (
        f"0-{size - 1}/{2 * size}",
        f"{size}-{2 * size - 1}/{2 * size}",
        f"0-{size - 1}/*",
    ):
        assert "Content-Range" in problem(await upload(f"bytes {part}"), 422, "partial_upload")
    assert system.database().media.count_documents({}) == 0
    ok(await upload(f"bytes 0-{size - 1}/{size}"))


async def test_interview_closed_with_no_videos_says_why_it_failed(system):
    closed = await system.api.act(await system.api.submit([], open=True), "close")
    assert (closed["status"], closed["error"]["code"]) == ("failed", "no_videos")


async def test_auto_overrides_a_default_language_and_vocabularies_add_up(system):
    defaults = {"language": "tr", "vocabulary": ["Acme", "Kafka"]}
    ok(await system.api.patch("/api/v1/tenants/default", json=defaults))
    worker = await system.worker()

    async def options(video=(), **fields):
        await system.api.submit([{"mediaId": await system.api.upload(), **dict(video)}], **fields)
        step = await worker.take()
        await step.complete()
        return step.body["options"]

    assert (await options())["language"] == "tr"
    assert (await options(language="Auto"))["language"] is None
    assert (await options({"language": "auto"}, language="en"))["language"] is None
    listed = await options(vocabulary=[" Node  JS ", "", "Kafka"])
    assert listed["vocabulary"] == ["Node JS", "Kafka", "Acme"]


async def test_failure_of_another_file_is_not_blamed_on_the_media_store(system, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    report = ok(await system.api.post("/api/v1/reports", json={}))
    error = (await system.api.job(report["id"], status="delayed"))["error"]
    assert (error["code"], "No such file" in error["message"]) == ("internal_error", True)
