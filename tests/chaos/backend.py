"""A recruitment platform's backend: what it asks for each candidate, and what it is promised."""

import asyncio
import hashlib
import io
import zipfile
from collections import defaultdict
from typing import NamedTuple

from tests.chaos.caller import Caller, RefusedError
from tests.chaos.checker import SECONDS, STEP_FILE, Promise
from tests.chaos.victims import ANALYSES
from tests.support.api import video_bytes

PAGE = 100
EXTRAS = ["retake", "resume", "file", "again", None, "retake", None, "erase", None, "export"]
"""What each candidate in turn does besides submitting."""


class Candidate(NamedTuple):
    id: str
    videos: int
    step_seconds: float
    uploads: bool
    """Otherwise the videos are given as addresses."""
    impatient: bool
    """The submission is sent twice at once."""
    extra: str | None
    retake_after: float


def invite(count, dice):
    return [
        Candidate(
            id=f"candidate-{n}",
            videos=dice.randint(2, 4),
            step_seconds=round(dice.uniform(0, 0.08), 3),
            uploads=n % 2 == 1,
            impatient=n % 3 == 0,
            extra=EXTRAS[n % len(EXTRAS)],
            retake_after=dice.uniform(0, 3),
        )
        for n in range(count)
    ]


class Backend(Caller):
    def __init__(self, api, web):
        super().__init__(api)
        self._web = web
        self._cursor = "0"
        self._ended = defaultdict(asyncio.Event)
        """By the id of an interview or an erasure. Polling for these would slow the run."""
        self.promises = []
        self.refusals = []
        self.followed = []
        """The feed as it was read, a page at a time, while it was written."""

    async def interview(self, candidate):
        try:
            self.promises.append(await self._hand_in(candidate))
        except RefusedError as refusal:
            self.refusals.append(f"{candidate.id}: {refusal}")

    async def _hand_in(self, candidate):
        answers, digests = {}, {}
        for video in map(str, range(1, candidate.videos + 1)):
            answers[video], digests[video] = await self._record(candidate, video)
        script = {"sleep": candidate.step_seconds}
        if candidate.extra == "file":
            script["save"] = {"name": STEP_FILE, "text": candidate.id, "type": "text/plain"}
        body = {
            "candidateId": candidate.id,
            "analyses": ANALYSES,
            # Only one analyzer gives the length, so the other's usage has to take it from there.
            "metadata": script | {ANALYSES[0]: script | {"durationSeconds": SECONDS}},
            "videos": list(answers.values()),
            "open": candidate.extra == "resume",
        }
        submissions = [
            self.call("POST", "/interviews", candidate.id, json=body)
            for _ in range(1 + candidate.impatient)
        ]
        interview = (await asyncio.gather(*submissions))[0]
        promise = Promise(interview["id"], digests, candidate.extra)
        extras = {
            "retake": self._retake,
            "resume": self._resume,
            "again": self._analyse_again,
            "erase": self._erase,
            "export": self._export,
        }
        extra = extras.get(candidate.extra)
        return await extra(candidate, interview, promise) if extra else promise

    async def _retake(self, candidate, interview, promise):
        await asyncio.sleep(candidate.retake_after)
        answer, digest = await self._record(candidate, "retake")
        await self.call("PUT", f"{_path(interview)}/videos/1", "retake", json=answer)
        steps = interview["videos"][0]["steps"]
        replaced = {name: steps[name]["jobId"] for name in ANALYSES}
        return promise._replace(digests=promise.digests | {"1": digest}, replaced=replaced)

    async def _resume(self, candidate, interview, promise):
        content, path = _recording(candidate, "last"), _path(interview)
        link = await self.call("POST", f"{path}/videos/last/upload-link", json={})
        await self.upload_in_parts(link["url"], content)
        await self.call("POST", f"{path}/close")
        return promise._replace(digests=promise.digests | {"last": _digest(content)})

    async def _analyse_again(self, candidate, interview, promise):
        await self._ended[interview["id"]].wait()
        await self.call("POST", f"{_path(interview)}/analyze", "again", json={"language": "tr"})
        return promise

    async def _erase(self, candidate, interview, promise):
        await self._ended[interview["id"]].wait()
        receipt = await self.call("DELETE", _path(interview))
        await self._ended[receipt["id"]].wait()
        return promise

    async def _export(self, candidate, interview, promise):
        await self._ended[interview["id"]].wait()
        asked = await self.call(
            "POST", f"/candidates/{candidate.id}/export", "export-" + candidate.id
        )
        job = await self.read_until(f"/jobs/{asked['jobId']}", lambda job: job["finishedAt"])
        if job["status"] != "completed":
            raise RefusedError(f"its export ended as {job['status']}: {job['error']}")
        download = await self.send("GET", job["result"]["url"])
        with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
            exported = {_digest(archive.read(name)) for name in archive.namelist()}
        return promise._replace(exported=frozenset(exported))

    async def follow_feed(self, finished):
        """Read on until `finished` is set and there is no more."""
        while True:
            last_page = finished.is_set()
            query = {"cursor": self._cursor, "limit": PAGE, "wait": 0 if last_page else 1}
            page = await self.call("GET", "/events", params=query)
            self.followed += page["items"]
            for data in (e["data"] for e in page["items"] if e["type"].startswith("interview.")):
                self._ended[data.get("interviewId") or data["erasureId"]].set()
            self._cursor = page["nextCursor"]
            if last_page and not page["items"]:
                return

    async def all_of(self, path):
        items, query = [], {"limit": PAGE}
        while True:
            page = await self.call("GET", path, params=query)
            items += page["items"]
            if not page["items"] or not page["nextCursor"]:
                return items
            query["cursor"] = page["nextCursor"]

    async def read(self, interview):
        """The interview, with the text of each step's file, if it was to have one, as `files`."""
        found = await self.call("GET", _path(interview))
        for video in found["videos"] if "save" in found["metadata"] else ():
            folder = f"/api/v1{_path(interview)}/videos/{video['id']}/files"
            video["files"] = {
                name: (await self.send("GET", f"{folder}/{name}/{STEP_FILE}", also_good=[404])).text
                for name in ANALYSES
            }
        return found

    async def _record(self, candidate, take):
        """An answer's fields, and the digest of its bytes."""
        name, content = f"{candidate.id}-{take}", _recording(candidate, take)
        if candidate.uploads:
            answer = await self.call("POST", "/media", name, content=content)
            answer = {"mediaId": answer["mediaId"]}
        else:
            answer = {"videoUrl": self._web.serve(f"/{name}.mp4", content)}
        return answer, _digest(content)


def _path(interview):
    return f"/interviews/{interview['id']}"


def _recording(candidate, take):
    """Bytes that no other answer shares."""
    return video_bytes() + f"{candidate.id}-{take}".encode()


def _digest(content):
    return hashlib.sha256(content).hexdigest()
