"""Interviews with made-up results, as the review page receives them."""

from datetime import timedelta

from tests.support.api import ok
from vivavoce import sample
from vivavoce_common.contracts.interviews import InterviewResource
from vivavoce_orchestrator.infra import clock

SECONDS = 11
LINES = {0.5: "Last year I led a team.", 5.5: "Um, we finished two weeks early."}
WORD_SECONDS = 0.5


def speech(lines=LINES, seconds=SECONDS, **changes):
    """A speech result in which each line starts at its key, at two words a second."""
    words = [
        _span(start + index * WORD_SECONDS, WORD_SECONDS, text=word, confidence=0.9)
        for start, line in lines.items()
        for index, word in enumerate(line.split())
    ]
    segments = [
        _span(at, len(line.split()) * WORD_SECONDS, text=line) for at, line in lines.items()
    ]
    return {
        "measurable": True,
        "durationSeconds": seconds,
        "language": "en",
        "text": " ".join(lines.values()),
        "segments": segments,
        "words": words,
        "speakingSeconds": len(words) * WORD_SECONDS,
        "wordsPerMinute": 120,
        "secondsToFirstWord": min(lines),
        "pauses": [_span(3.5, 2)],
        "fillers": [_span(5.5, WORD_SECONDS, text="um")],
    } | changes


def face(seconds=SECONDS, **changes):
    events = {1: "smile", 4: "nod", 6: "look_away", 8: "smile"}
    return {
        "measurable": True,
        "durationSeconds": seconds,
        "faceVisibleRatio": 0.98,
        "facingCameraRatio": 0.85,
        "events": [_span(start, 1, type=kind) for start, kind in events.items()],
        "timeline": [{"time": time, "lookingAtCamera": time != 6} for time in range(seconds)],
    } | changes


def step(status="completed", **changes):
    return {"jobId": "j", "status": status, "attempts": 1, "progress": 1} | changes


def video(**changes):
    return {
        "id": "q1",
        "revision": 1,
        "status": "completed",
        "question": "What are you proud of?",
        "steps": {"fetch": step(), "face": step(), "speech": step()},
        "results": {"speech": speech(), "face": face()},
    } | changes


def interview(*answers, **changes):
    return InterviewResource.model_validate(
        {
            "id": "i1",
            "candidateId": "c-17",
            "analyses": ["face", "speech"],
            "status": "completed",
            "progress": 1,
            "version": 1,
            "createdAt": "2026-03-02T12:30:00+03:00",
            "videos": list(answers or [video()]),
        }
        | changes
    )


async def analysed(system, *transcripts, content=None, **fields):
    """An interview on a real orchestrator with these speech results, by default of the sample."""
    api, worker = system.api, await system.worker("speech")
    content = content or sample.answers()[0][0].read_bytes()
    videos = [{"mediaId": await api.upload(content)} for _ in transcripts]
    submitted = await api.submit(videos, analyses=["speech"], **fields)
    for _ in transcripts:
        taken = await worker.take()
        ok(await taken.complete(transcripts[int(taken.body["videoId"]) - 1]))
    await api.ended(submitted)
    return submitted


async def link_to(api, interview, **body):
    path = f"/api/v1/interviews/{interview['id']}/review-link"
    return ok(await api.post(path, json=body or None))


def pass_a_week(monkeypatch):
    """Move the clock of this process's orchestrators past the end of a usual link."""
    later = clock.now() + timedelta(days=7, minutes=1)
    monkeypatch.setattr(clock, "now", lambda: later)


def _span(start, seconds, **fields):
    return {"start": start, "end": start + seconds, **fields}
