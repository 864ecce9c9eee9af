"""Compares what was accepted with what ended. It knows the contract, and nothing of the engine."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

SECONDS = 2.5
"""The length that is reported of every video."""
STEP_FILE = "note.txt"


class Promise(NamedTuple):
    """What the platform was told is accepted."""

    interview_id: str
    digests: dict[str, str]
    """Of each video's last take."""
    extra: str | None = None
    """What else was asked: one of the backend's `EXTRAS`."""
    replaced: Mapping[str, str] = {}
    """By analysis, the step of the take that a retake of video 1 replaced."""
    exported: frozenset[str] = frozenset()
    """The digests of the files in its export."""

    @property
    def runs(self):
        """How often each step is to complete."""
        return 2 if self.extra == "again" else 1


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
    usage: dict[str, dict]
    """The ledger's totals at the end, for each analysis that was asked for."""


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
        if promise.extra == "erase":
            verdict.stuck += [f"{name} was not erased"] if interview else []
        elif interview is None:
            verdict.lost.append(f"{name} is gone")
        elif interview["status"] == "processing":
            verdict.stuck.append(f"{name} never ended")
        else:
            _check_results(promise, interview, verdict)
            events = [each for each in evidence.feed if each["data"].get("interviewId") == name]
            _check_events(promise, interview, events, verdict)

    verdict.doubled += _repeats("interviews", (each["candidateId"] for each in interviews.values()))
    verdict.doubled += _repeats("results", _less_second_runs(evidence, interviews))
    _check_usage(evidence, verdict)
    _check_reader(evidence, verdict)
    return verdict


def _check_results(promise, interview, verdict):
    name = promise.interview_id
    if interview["status"] != "completed":
        verdict.lost.append(f"{name} ended as {interview['status']}")
    videos = {video["id"]: video for video in interview["videos"]}
    for video_id, digest in promise.digests.items():
        video = videos.get(video_id, {})
        if video.get("revision", 1) > 1 + (promise.extra == "retake" and video_id == "1"):
            verdict.doubled.append(f"{name} has revision {video['revision']} of video {video_id}")
        for analysis in interview["analyses"]:
            result = video.get("results", {}).get(analysis, {})
            outdated = promise.extra == "again" and not result.get("options", {}).get("language")
            if result.get("videoSha256") != digest or outdated:
                verdict.lost.append(f"{name} lacks the {analysis} result of video {video_id}")
            file = video.get("files", {}).get(analysis)
            if promise.extra == "file" and file != interview["candidateId"]:
                verdict.lost.append(f"{name} lacks the {analysis} file of video {video_id}")
        if promise.extra == "export" and digest not in promise.exported:
            verdict.lost.append(f"the export of {name} lacks video {video_id}")


def _less_second_runs(evidence, interviews):
    """The logged completions, less one for each step that was analysed again."""
    second_runs = Counter(
        video["steps"][analysis]["jobId"]
        for promise in evidence.promises
        if promise.extra == "again" and (interview := interviews.get(promise.interview_id))
        for video in interview["videos"]
        for analysis in interview["analyses"]
    )
    return (Counter(evidence.completions) - second_runs).elements()


def _check_usage(evidence, verdict):
    """Only a replaced take's step that no log shows as completed may or may not be counted."""
    promised = sum(len(promise.digests) * promise.runs for promise in evidence.promises)
    logged = set(evidence.completions)
    replaced = [promise.replaced for promise in evidence.promises if promise.replaced]
    unknown_takes = sum(not logged.issuperset(steps.values()) for steps in replaced)
    for analysis, amount in evidence.usage.items():
        least = promised + sum(steps[analysis] in logged for steps in replaced)
        videos, unmeasured = amount.get("videos", 0), amount.get("unmeasuredVideos", 0)
        finding = f"the usage of {analysis} is {amount}, and {least} videos were analysed"
        seconds = SECONDS * (videos - unmeasured)
        if videos > promised + len(replaced) or amount.get("mediaSeconds", 0) > seconds:
            verdict.doubled.append(finding)
        elif videos < least or unmeasured > unknown_takes or amount["mediaSeconds"] < seconds:
            verdict.lost.append(finding)


def _check_events(promise, interview, events, verdict):
    name = promise.interview_id
    takes = [
        (each["data"]["videoId"], each["data"]["revision"])
        for each in events
        if each["type"].startswith("video.")
    ]
    verdict.doubled += _repeats(f"events in {name}", takes, promise.runs)
    for video in interview["videos"]:
        if (video["id"], video["revision"]) not in takes:
            verdict.lost.append(f"{name} lacks the event of video {video['id']}")

    # A retake or a new analysis that comes after the end rightly brings a second one.
    ends = [each["data"]["version"] for each in events if each["type"].startswith("interview.")]
    if interview["version"] not in ends:
        verdict.lost.append(f"{name} lacks its last event")
    if len(ends) > min(len(set(ends)), 1 + (promise.extra in ("retake", "again"))):
        verdict.doubled.append(f"{name} ended at the versions {ends}")


def _check_reader(evidence, verdict):
    # An erasure takes its interview's events out of the feed.
    erased = {promise.interview_id for promise in evidence.promises if promise.extra == "erase"}
    followed = [e["id"] for e in evidence.followed if e["data"].get("interviewId") not in erased]
    feed = list(evidence.feed)
    # Alerts follow the clock and not the work, so one may come after the reader has stopped.
    while feed and feed[-1]["type"].startswith("alert.") and feed[-1]["id"] not in followed:
        feed.pop()
    recorded = {event["id"] for event in feed}
    verdict.doubled += _repeats("readings", followed)
    verdict.lost += [f"the reader missed {each}" for each in sorted(recorded - set(followed))]
    verdict.lost += [f"{each} left the feed" for each in sorted(set(followed) - recorded)]


def _repeats(what, things, allowed=1):
    counts = Counter(things).items()
    return [f"{count} {what} of {thing}" for thing, count in counts if count > allowed]
