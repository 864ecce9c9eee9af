"""Compares what was accepted with what ended. It knows the contract, and nothing of the engine."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Promise(NamedTuple):
    """What the platform was told is accepted."""

    interview_id: str
    digests: dict[str, str]
    """Of each video's last take."""
    retaken: frozenset[str]


@dataclass
class Evidence:
    promises: list[Promise]
    refusals: list[str]
    interviews: list[dict]
    """Every interview that the API lists at the end, with its results."""
    followed: list[dict]
    """The feed as a reader saw it during the faults."""
    feed: list[dict]
    """The feed as it is read from its start at the end."""
    completions: list[str]
    """A job's id for each time that an orchestrator logged its result as stored."""
    leftovers: list[str]
    """Steps that are unfinished, and steps and interviews that are marked."""


@dataclass
class Verdict:
    lost: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)
    stuck: list[str] = field(default_factory=list)


def check(evidence):
    verdict = Verdict(list(evidence.refusals))
    verdict.stuck += [f"{each} is left over" for each in evidence.leftovers]
    interviews = {interview["id"]: interview for interview in evidence.interviews}
    for promise in evidence.promises:
        name, interview = promise.interview_id, interviews.get(promise.interview_id)
        if interview is None:
            verdict.lost.append(f"{name} is gone")
        elif interview["status"] == "processing":
            verdict.stuck.append(f"{name} never ended")
        else:
            _check_results(promise, interview, verdict)
            events = [each for each in evidence.feed if each["data"].get("interviewId") == name]
            _check_events(promise, interview, events, verdict)

    verdict.doubled += _repeats("interviews", (each["candidateId"] for each in interviews.values()))
    verdict.doubled += _repeats("results", evidence.completions)
    _check_reader(evidence, verdict)
    return verdict


def _check_results(promise, interview, verdict):
    name = promise.interview_id
    if interview["status"] != "completed":
        verdict.lost.append(f"{name} ended as {interview['status']}")
    videos = {video["id"]: video for video in interview["videos"]}
    for video_id, digest in promise.digests.items():
        video = videos.get(video_id, {})
        if video.get("revision", 1) > 1 + (video_id in promise.retaken):
            verdict.doubled.append(f"{name} has revision {video['revision']} of video {video_id}")
        for analysis in interview["analyses"]:
            if video.get("results", {}).get(analysis, {}).get("videoSha256") != digest:
                verdict.lost.append(f"{name} lacks the {analysis} result of video {video_id}")


def _check_events(promise, interview, events, verdict):
    name = promise.interview_id
    takes = [
        (each["data"]["videoId"], each["data"]["revision"])
        for each in events
        if each["type"].startswith("video.")
    ]
    verdict.doubled += _repeats(f"events in {name}", takes)
    for video in interview["videos"]:
        if (video["id"], video["revision"]) not in takes:
            verdict.lost.append(f"{name} lacks the event of video {video['id']}")

    # A retake that comes after the end rightly brings a second one.
    ends = [each["data"]["version"] for each in events if each["type"].startswith("interview.")]
    if interview["version"] not in ends:
        verdict.lost.append(f"{name} lacks its last event")
    if len(ends) > min(len(set(ends)), 1 + len(promise.retaken)):
        verdict.doubled.append(f"{name} ended at the versions {ends}")


def _check_reader(evidence, verdict):
    followed = [event["id"] for event in evidence.followed]
    feed = list(evidence.feed)
    # Alerts follow the clock and not the work, so one may come after the reader has stopped.
    while feed and feed[-1]["type"].startswith("alert.") and feed[-1]["id"] not in followed:
        feed.pop()
    recorded = {event["id"] for event in feed}
    verdict.doubled += _repeats("readings", followed)
    verdict.lost += [f"the reader missed {each}" for each in sorted(recorded - set(followed))]
    verdict.lost += [f"{each} left the feed" for each in sorted(set(followed) - recorded)]


def _repeats(what, things):
    return [f"{count} {what} of {thing}" for thing, count in Counter(things).items() if count > 1]
