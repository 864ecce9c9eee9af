"""A candidate of whom every feature holds something, and the ways to erase or export them."""

import io
import json
from base64 import b64encode
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from starlette.responses import JSONResponse

from tests.support.api import ok, video_bytes
from tests.support.system import QUICK_RETRIES
from tests.support.transcripts import found, speech
from tests.support.tus import Tus, new_link
from tests.support.waiting import until

SAID = "I rebuilt our billing system"
UNFINISHED = video_bytes()[:700]


@pytest.fixture
async def full_system(start_system, web, mailbox):
    """An installation that has a mail server and a language model."""
    points = [{"text": "They rebuilt a system.", "quote": "I rebuilt our"}]
    reply = {"choices": [{"message": {"content": json.dumps({"points": points})}}]}
    web.serve("/v1/chat/completions", JSONResponse(reply))
    quick = dict.fromkeys(("cleanup", "export"), QUICK_RETRIES)
    return await start_system(prompt_url=f"{web.url}/v1", smtp_url=mailbox.url, queues=quick)


async def interview_with_everything(system, api, worker, web, name):
    """One with `name` in each of its texts and files. `worker` is on the queue `speech`."""
    ok(await api.post("/api/v1/webhooks", json={"url": web.serve("/all", b"") + "?key=s3cret"}))
    answer = {"mediaId": await api.upload(video_bytes() + name.encode()), "question": f"{name}?"}
    interview = await api.submit(
        [answer],
        candidateId=name,
        analyses=["digest"],
        metadata={"who": name},
        consent={"givenAt": "2026-01-01T00:00:00Z", "reference": f"form of {name}"},
        callbackUrl=web.serve("/back", b"") + "?key=s3cret",
    )
    step, path = await worker.take(), f"/api/v1/interviews/{interview['id']}"
    ok(await step.save_file("my notes.txt", f"notes on {name}".encode()))
    await step.complete(speech(f"{SAID} {name}"))
    await api.ended(interview)
    correction = {"corrections": [{"start": 3, "end": 3.5, "text": "booking"}], "by": "Deniz"}
    ok(await api.patch(f"{path}/videos/1/transcript", json=correction))
    await api.ended(interview)
    await found(api, "booking")

    about = {"interviewId": interview["id"]}
    attachment = {"filename": f"{name}.pdf", "content": b64encode(b"%PDF").decode()}
    letter = {
        "to": "hr@example.com",
        "subject": f"On {name}",
        "text": "Hi",
        "attachments": [attachment],
    }
    jobs = [
        *ok(await api.post("/api/v1/emails", json=about | letter))["jobs"],
        ok(await api.post("/api/v1/prompts", json=about | {"prompt": f"Who is {name}?"})),
        ok(await api.post("/api/v1/reports", json={})),
    ]
    for job in jobs:
        await api.job(job["id"], status="completed")

    nobody = await system.client()
    link = ok(await api.post(f"{path}/review-link", json={"viewer": "Ayşe Kaya"}))
    assert (await nobody.get(link["url"])).is_success
    _, upload_url = await new_link(api, interview, "1")
    await Tus(nobody).append(await Tus(nobody).create(upload_url, 10_000), 0, UNFINISHED)
    return interview | {"reviewUrl": link["url"], "uploadUrl": upload_url}


async def start_export(api, candidate_id, **fields):
    path = f"/api/v1/candidates/{quote(candidate_id, safe='')}/export"
    reply = await api.post(path, json=fields or None)
    assert reply.status_code == 202, reply.text
    return reply.json()["jobId"]


async def exported(api, candidate_id, **fields):
    """The result of a new export's job."""
    job_id = await start_export(api, candidate_id, **fields)
    return (await api.job(job_id, status="completed"))["result"]


async def downloaded(system, result):
    """The bytes of each member of the archive, by its path."""
    reply = await (await system.client()).get(result["url"])
    assert (reply.status_code, len(reply.content)) == (200, result["bytes"])
    with ZipFile(io.BytesIO(reply.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def completed(api, receipt):
    """An erasure's receipt, once it is complete."""

    async def done():
        latest = ok(await api.get(f"/api/v1/erasures/{receipt['id']}"))
        return latest["status"] == "completed" and latest

    return await until(done)
