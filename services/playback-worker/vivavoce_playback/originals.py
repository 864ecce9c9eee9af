"""What makes a browser misplay a whole file whose codecs it knows."""

import re

from vivavoce_common.media.container import Recording
from vivavoce_common.media.excerpt import Excerpt
from vivavoce_common.media.framing import boxes
from vivavoce_common.media.takes import Take
from vivavoce_playback.picture_packets import KeptPicture

_CLOCK_SLACK_SECONDS = 0.1
"""A frame or two, and half of what a listener notices after a jump to a word."""
_LENGTH_SLACK_SECONDS = 0.25
"""A header may count the samples that prime and pad a sound codec."""
_WEBM_HEAD_BYTES = 4096
_WEBM_TYPE = re.compile(rb"\x42\x82.{1,8}webm", re.DOTALL)
_CUES = b"\x1c\x53\xbb\x6b"
"""The id of WebM's index, which the table of contents at the start of the file names."""


def fault_of_container(recording: Recording, container: str, picture: KeptPicture | None) -> str:
    """A sentence on the fault, or an empty string where there is none."""
    take, opened = recording.takes[0][1], recording.container
    tracks = [track for track in (take.picture, *take.sounds) if track]
    firsts = [
        streams[0].index for streams in (opened.streams.video, opened.streams.audio) if streams
    ]
    if abs(recording.origin) > _CLOCK_SLACK_SECONDS:
        return "Its clock does not start at zero."
    if any(track.shifts.any() for track in tracks):
        return "Its timestamps repeat or go back."
    if any(track.index not in firsts for track in tracks):
        return "Browsers would play another of its tracks."
    if abs((opened.duration or 0) / 1e6 - recording.duration) > _LENGTH_SLACK_SECONDS:
        return "It does not state its true length."
    if not _has_index(take, container):
        return "It has no index that all browsers read."
    if picture and picture.is_edited:
        return "An edit list cuts part of it out."
    return ""


def _has_index(take: Take, container: str) -> bool:
    with Excerpt(take.path) as file:
        if container == "mp4":
            return all(kind != b"moof" for kind, _ in boxes(file, 0))
        head = file.at(0, _WEBM_HEAD_BYTES)
        return container != "webm" or bool(_WEBM_TYPE.search(head) and _CUES in head)
