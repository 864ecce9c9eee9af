"""The checker passes a sound record, and names each way of spoiling it."""

import dataclasses

import pytest

from tests.chaos.checker import SECONDS, Evidence, Promise, Verdict, check


def event(event_id, kind, **data):
    return {"id": event_id, "type": kind, "data": {"interviewId": "int_1", "version": 2, **data}}


VIDEO = {
    "id": "1",
    "revision": 1,
    "steps": {"echo": {"jobId": "job_1"}},
    "results": {"echo": {"videoSha256": "abc"}},
}
INTERVIEW = {
    "id": "int_1",
    "candidateId": "c-1",
    "analyses": ["echo"],
    "status": "completed",
    "version": 2,
    "videos": [VIDEO],
}
VIDEO_ENDED = event("evt_1", "video.completed", videoId="1", revision=1)
ENDED = event("evt_2", "interview.completed")
ALERT = {"id": "evt_9", "type": "alert.ended", "data": {}}
SOUND = Evidence(
    promises=[Promise("int_1", {"1": "abc"})],
    refusals=[],
    interviews=[INTERVIEW],
    followed=[VIDEO_ENDED, ENDED],
    feed=[VIDEO_ENDED, ENDED],
    completions=["job_1"],
    leftovers=[],
    usage={"echo": {"videos": 1, "mediaSeconds": SECONDS}},
)


def feed(*events):
    return {"feed": events, "followed": events}


def interview(**fields):
    return {"interviews": [INTERVIEW | fields]}


def promise(**fields):
    return {"promises": [SOUND.promises[0]._replace(**fields)]}


def billed(videos, seconds, **more):
    return {"usage": {"echo": {"videos": videos, "mediaSeconds": seconds, **more}}}


@pytest.mark.parametrize("videos", [1, 2])
def test_replaced_take_that_no_log_shows_may_have_been_billed_or_not(videos):
    changes = promise(extra="retake", replaced={"echo": "job_0"}) | billed(videos, videos * SECONDS)
    assert check(dataclasses.replace(SOUND, **changes)) == Verdict()


def test_sound_record_passes():
    assert check(SOUND) == Verdict()


def test_alert_after_the_reader_has_stopped_is_no_loss():
    assert check(dataclasses.replace(SOUND, feed=[*SOUND.feed, ALERT])) == Verdict()


@pytest.mark.parametrize(
    ("kind", "finding", "spoiled"),
    [
        ("lost", "gave 500", {"refusals": ["POST gave 500"]}),
        ("lost", "is gone", {"interviews": []}),
        ("lost", "ended as partial", interview(status="partial")),
        ("lost", "echo result", interview(videos=[VIDEO | {"results": {}}])),
        ("lost", "echo result", promise(digests={"1": "new"}, extra="retake")),
        ("lost", "event of video", feed(ENDED)),
        ("lost", "last event", feed(VIDEO_ENDED)),
        ("lost", "reader missed", {"followed": [ENDED]}),
        ("lost", "missed evt_2", {"followed": [VIDEO_ENDED], "feed": [*SOUND.feed, ALERT]}),
        ("lost", "missed evt_9", {"feed": [VIDEO_ENDED, ALERT, ENDED]}),
        ("lost", "left the feed", {"followed": [*SOUND.feed, event("evt_3", "job.failed")]}),
        ("lost", "echo result", promise(extra="again")),
        ("lost", "echo file", promise(extra="file")),
        ("lost", "export", promise(extra="export", exported=frozenset(["other"]))),
        ("lost", "usage", {"usage": {"echo": {}}}),
        ("lost", "usage", promise(extra="again")),
        ("lost", "usage", promise(extra="retake", replaced={"echo": "job_1"})),
        ("lost", "usage", billed(1, 0, unmeasuredVideos=1)),
        ("lost", "usage", billed(1, 1)),
        ("doubled", "usage", billed(2, 2 * SECONDS)),
        ("doubled", "usage", billed(1, 2 * SECONDS)),
        ("doubled", "results", promise(extra="again") | {"completions": ["job_1"] * 3}),
        ("stuck", "not erased", promise(extra="erase")),
        ("doubled", "interviews", {"interviews": [INTERVIEW, INTERVIEW | {"id": "int_2"}]}),
        ("doubled", "revision 2", interview(videos=[VIDEO | {"revision": 2}])),
        ("doubled", "results", {"completions": ["job_1", "job_1"]}),
        ("doubled", "events", feed(*SOUND.feed, VIDEO_ENDED | {"id": "evt_3"})),
        ("doubled", "versions", feed(*SOUND.feed, event("evt_3", ENDED["type"], version=3))),
        ("doubled", "readings", {"followed": [*SOUND.feed, ENDED]}),
        ("stuck", "never ended", interview(status="processing")),
        ("stuck", "left over", {"leftovers": ["job_1"]}),
    ],
)
def test_spoiled_record_fails(kind, finding, spoiled):
    verdict = check(dataclasses.replace(SOUND, **spoiled))
    assert [each for each in getattr(verdict, kind) if finding in each], verdict
