"""Reading an interview of two-hour answers, and how long that keeps other requests waiting."""

import json
from typing import Any

from benchmarks.tenfold.rig import Rig
from tests.support.workers import Worker

SECONDS = 2 * 3600
WORDS_A_SECOND = 2.5
WORDS_A_SENTENCE = 15


async def read(rig: Rig, answers: int) -> str:
    interview = await rig.platform.submit(await rig.platform.uploads(answers), ["speech", "face"])
    async with rig.stalls() as stalls:
        for analyzer, result in (("speech", _speech()), ("face", _face())):
            body = json.dumps(result).encode()
            async with Worker(rig.amqp_url, analyzer) as worker:
                for _ in range(answers):
                    step = await worker.take()
                    async with rig.http.post(step.body["callbackUrl"], data=body) as reply:
                        reply.raise_for_status()
                    await step.message.ack()
    lines = [f"storing the results held others for up to {1000 * max(stalls):.0f} ms"]

    path = f"/interviews/{interview['id']}"
    link = await rig.platform.call("POST", f"{path}/review-link", json={})
    for name, url in {
        "the resource": f"/api/v1{path}?wait=60",
        "captions": f"/api/v1{path}/videos/1/captions.vtt",
        "the review page": link["url"],
        "a search": "/api/v1/search?q=word7&limit=1",
    }.items():
        lines.append(f"{name}: {await rig.timed_get(url)}; {rig.peak_megabytes()} MB so far")
    return "\n    ".join(lines)


def _speech() -> dict[str, Any]:
    starts = [round(n / WORDS_A_SECOND, 2) for n in range(int(SECONDS * WORDS_A_SECOND))]
    texts = [f"word{n % 3000}" for n in range(len(starts))]
    words = [
        {"text": text, "start": start, "end": round(start + 0.3, 2), "confidence": 0.9}
        for text, start in zip(texts, starts, strict=True)
    ]
    segments = [
        {
            "text": " ".join(texts[n : n + WORDS_A_SENTENCE]),
            "start": starts[n],
            "end": words[n + WORDS_A_SENTENCE - 1]["end"],
        }
        for n in range(0, len(words), WORDS_A_SENTENCE)
    ]
    spoken = {"text": " ".join(texts), "words": words, "segments": segments, "language": "en"}
    return {"measurable": True, "durationSeconds": SECONDS, **spoken}


def _face() -> dict[str, Any]:
    pose = {"yaw": 3.5, "pitch": -4.2, "roll": 1.1, "lookingAtCamera": True, "smile": 0.12}
    return {
        "measurable": True,
        "durationSeconds": SECONDS,
        "events": [{"type": "blink", "start": t, "end": t + 0.2} for t in range(0, SECONDS, 4)],
        "timeline": [{"time": second, **pose} for second in range(SECONDS)],
    }
