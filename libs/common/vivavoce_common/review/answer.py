"""Everything that the page shows about one video."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.face import FaceResult
from vivavoce_common.contracts.interviews import StepResource, VideoResource
from vivavoce_common.contracts.prompts import Digest
from vivavoce_common.contracts.results import SECONDS
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_common.review.notes import result_notes
from vivavoce_common.review.results import parse, parse_all
from vivavoce_common.review.tracks import (
    Track,
    face_tracks,
    gap_tracks,
    own_tracks,
    speech_tracks,
)
from vivavoce_common.review.transcript import Transcript, lay_out
from vivavoce_common.review.wording import Wording

_NO_FAULT = {"other_voice", "mixed_languages", "rotated"}
"""Notes that weaken no reading. In a warning's colour they could be held against the person."""


@dataclass(frozen=True)
class Notice:
    tone: Literal["info", "warning", "danger"]
    title: str
    text: str


@dataclass(frozen=True)
class Answer:
    video: VideoResource
    url: str | None
    seconds: float
    speech: SpeechResult | None
    face: FaceResult | None
    digest: Digest | None
    transcript: Transcript | None
    tracks: list[Track]
    notices: list[Notice]


def describe_answer(video: VideoResource, url: str | None, say: Wording) -> Answer:
    speech = parse(video.results.get("speech"), SpeechResult)
    face = parse(video.results.get("face"), FaceResult)
    digest = parse(video.results.get("digest"), Digest)
    parsed = parse_all(video.results)
    tracks = gap_tracks(parsed, say)
    if "speech" in video.steps or speech:
        tracks += speech_tracks(speech, say)
    if "face" in video.steps or face:
        tracks += face_tracks(face, say)
    for name, result in video.results.items():
        tracks += own_tracks(result, parsed[name].gaps if name in parsed else [])
    shown = {"speech": speech, "face": face, "digest": digest}
    unreadable = [name for name, result in shown.items() if name in video.results and not result]
    return Answer(
        video=video,
        url=url,
        seconds=_axis_seconds(video.results, tracks),
        speech=speech,
        face=face,
        # The digest of a silent answer is empty.
        digest=digest if digest and (digest.summary or digest.quotations) else None,
        transcript=lay_out(speech) if speech else None,
        tracks=tracks,
        notices=[
            *_step_notices(video, say),
            *(Notice("warning", say.term("step", n), say("notice.unreadable")) for n in unreadable),
            *(
                Notice("info" if note.code in _NO_FAULT else "warning", note.title, note.text)
                for note in result_notes(video.results, say.language)
            ),
        ],
    )


def _axis_seconds(results: Mapping[str, JsonObject], tracks: list[Track]) -> float:
    """The length of the time axis: the longest duration stated, or else the last mark's end."""
    durations = (result.get("durationSeconds") for result in results.values())
    stated = [each for each in durations if isinstance(each, int | float) and each in SECONDS]
    marked = (mark.end for track in tracks for mark in track.marks or [] if mark.end in SECONDS)
    return max(stated, default=0) or max(marked, default=0)


def _step_notices(video: VideoResource, say: Wording) -> list[Notice]:
    fetch = video.steps.get("fetch")
    # Every other step needs the video, so their states would only repeat this one's.
    steps = {"fetch": fetch} if fetch and fetch.status != "completed" else video.steps
    notices = [
        _step_notice(n, step, say) for n, step in steps.items() if step.status != "completed"
    ]
    if video.error and video.error not in [step.error for step in steps.values()]:
        notices.append(Notice("danger", say("status.failed"), video.error.message))
    return notices


def _step_notice(name: str, step: StepResource, say: Wording) -> Notice:
    known = step.status in say.texts["step_status"]
    title = say(f"step_status.{step.status if known else 'active'}", step=say.term("step", name))
    if step.status == "failed":
        return Notice("danger", title, step.error.message if step.error else "")
    if step.status == "cancelled":
        return Notice("warning", title, "")
    return Notice("info", title, say("notice.reload", done=say.percent(step.progress)))
