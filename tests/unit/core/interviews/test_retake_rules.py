"""What proves a retake to be a recording, and how many may wait."""

import json

import pytest

from tests.support.records import T0, new_interview, waiting_job
from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.submissions import AnswerRequest
from vivavoce_orchestrator.core.interviews.rules import commands, retakes
from vivavoce_orchestrator.core.interviews.rules.summary import measure
from vivavoce_orchestrator.core.jobs.rules import lifecycle

RESULTS = {
    "read": {"measurable": True},
    "all_gap": {"measurable": False, "observedSeconds": 0, "flags": ["truncated", "gaps"]},
    "cut_no_audio": {"measurable": False, "reason": "no_audio", "flags": ["truncated"]},
    **{
        reason: {"measurable": False, "reason": reason}
        for reason in ("no_audio", "no_video", "no_speech", "no_face")
    },
}


def finished(name, outcome):
    """`outcome` names a result, or else is an error's code."""
    job = waiting_job()
    if outcome not in RESULTS:
        return lifecycle.give_up(job, Error(code=outcome), T0)
    measures = measure(name, json.dumps(RESULTS[outcome]).encode())
    return lifecycle.complete(job, job.ticket, T0, measures)


@pytest.mark.parametrize(
    ("outcomes", "proved"),
    [
        ({"face": "read", "speech": "read"}, True),
        ({"face": "no_video", "speech": "no_speech"}, True),
        ({"face": "not_media", "speech": "read"}, True),
        ({"face": "no_face", "speech": "worker_crashed"}, True),
        ({"speech": "no_audio"}, True),
        ({"face": "all_gap", "speech": "read"}, True),
        ({"face": "all_gap", "speech": "all_gap"}, False),
        ({"face": "no_video", "speech": "no_audio"}, False),
        ({"speech": "all_gap"}, False),
        ({"speech": "cut_no_audio"}, False),
        ({"face": "not_media", "speech": "not_media"}, False),
        ({"face": "not_media", "speech": "no_audio"}, False),
        ({"face": "no_video", "speech": "timeout"}, False),
        ({"speech": "not_media", "custom": "read"}, False),
        ({"custom": "read"}, True),
        ({"custom": "read", "other": "broken"}, True),
        ({"custom": "read", "other": "not_media"}, False),
        ({"custom": "broken"}, False),
    ],
)
def test_only_an_analyzer_that_read_the_file_proves_it_a_recording(outcomes, proved):
    steps = {name: finished(name, each) for name, each in {"fetch": "read", **outcomes}.items()}
    assert retakes.is_recording(steps) is proved


def test_retake_beyond_the_limit_displaces_the_oldest_and_never_the_answer():
    interview, answer = new_interview(), AnswerRequest(videoUrl="https://example.com/again")
    for _ in range(retakes.MAX_PENDING + 1):
        interview = commands.put_video(interview, "1", answer, [], T0)
    takes = interview.videos[0].takes
    assert [take.public_revision for take in takes] == [1, 3, 4, 5, 6, 7]
    assert interview.discarded == (interview.media_ids[1],)
