"""A track, put into the words of the public result."""

import numpy as np

from vivavoce_common.contracts.face import FaceEvent, FaceEventType, FaceResult, TimelineEntry
from vivavoce_face.reading.eyes import blinks, looks_away, resting_pose
from vivavoce_face.reading.gestures import hand_gestures, head_shakes, nods
from vivavoce_face.reading.reliability import flags, withheld
from vivavoce_face.reading.series import Run, covered, median, runs, within
from vivavoce_face.reading.smiles import HOLDING, looks_like_crying, smile_strength, smiles
from vivavoce_face.track import RATE, Mask, Signal, Track

MIN_FACE_SECONDS = 0.3
"""A face seen for less, in a longer video, is a pattern that fooled the models for a moment."""
ABSENCE_SECONDS = 0.4
"""A shorter loss of the face is a blurred frame or a passing hand."""
COMPANY_BRIDGE_SECONDS = 1.0
"""A second face that one or two scans miss has not left."""
CLEAR_MARGIN = 1.3
"""Encoding a video again changes a movement's measured size by up to about a quarter. One that
passes thresholds this many times stricter is found either way."""
SCRAP_SECONDS = 0.2
"""Where a gap cuts an event, a shorter piece is dropped."""
_IN_TIMELINE = {"smile": "smile", "look_away": "looking_at_camera", "hand_gesture": "hand_movement"}


def summarise(track: Track, withhold: bool = True) -> FaceResult:
    """Everything but the gaps, the expressions and the provenance.

    Without `withhold`, unreliable measures are left in, so that their errors can be counted.
    """
    duration = round(track.duration, 3)
    picture, face = track.has_picture, track.has_face
    least = min(MIN_FACE_SECONDS * RATE, len(track))
    if not track.frames or picture.sum() < least:
        return FaceResult(measurable=False, reason="no_video", duration_seconds=duration)
    if face.sum() < least:
        return FaceResult(
            measurable=False,
            reason="no_face",
            duration_seconds=duration,
            flags=[*flags(track)],
            face_visible_ratio=0,
            max_faces=0,
            events=_events(track, {"no_face": runs(picture)}, {}),
            timeline=[TimelineEntry(time=second.start // RATE) for second in _seconds(track)],
        )
    strength = smile_strength(track)
    smile = np.where(looks_like_crying(track) & (strength >= HOLDING), np.nan, strength)

    def movements(margin: float) -> dict[FaceEventType, list[Run]]:
        """Find each kind of movement, with its thresholds that many times stricter."""
        return {
            "smile": smiles(smile, margin),
            "blink": blinks(track, margin),
            "nod": nods(track, margin),
            "head_shake": head_shakes(track, margin),
            "look_away": looks_away(track, strength, margin),
            "hand_gesture": hand_gestures(track, margin),
        }

    found: dict[FaceEventType, list[Run]] = {
        **movements(1),
        "no_face": runs(picture & ~face, at_least=ABSENCE_SECONDS),
        "multiple_faces": runs(track["faces"] > 1, bridge=COMPANY_BRIDGE_SECONDS),
    }
    looking = face & ~covered(found["look_away"], len(track))
    result = FaceResult(
        measurable=True,
        duration_seconds=duration,
        flags=[*flags(track)],
        face_visible_ratio=round(float(face[picture].mean()), 3),
        facing_camera_ratio=round(float(looking[picture].mean()), 3),
        max_faces=int(np.nanmax(track["faces"])),
        resting_pose=resting_pose(track),
        events=_events(track, found, movements(CLEAR_MARGIN)),
        timeline=_timeline(track, looking, smile),
    )
    if withhold:
        _leave_out(result, withheld(track))
    return result


def _leave_out(result: FaceResult, measures: list[str]) -> None:
    result.withheld = measures
    result.events = [event for event in result.events if event.type not in measures]
    if "facingCameraRatio" in measures:
        result.facing_camera_ratio = None
    blank = {field: None for measure, field in _IN_TIMELINE.items() if measure in measures}
    result.timeline = [entry.model_copy(update=blank) for entry in result.timeline]


def _events(
    track: Track, found: dict[FaceEventType, list[Run]], clear: dict[FaceEventType, list[Run]]
) -> list[FaceEvent]:
    """An event of a kind in `clear` is borderline unless it meets one of those stretches."""
    picture = track.has_picture
    is_clear = {kind: covered(stretches, len(track)) for kind, stretches in clear.items()}
    events = [
        FaceEvent(
            type=kind,
            start=track.seconds(start),
            end=track.seconds(end),
            borderline=kind in is_clear and not is_clear[kind][start:end].any(),
        )
        for kind, stretches in found.items()
        for start, end in within(stretches, picture, SCRAP_SECONDS)
    ]
    return sorted(events, key=lambda event: event.start)


def _seconds(track: Track) -> list[slice]:
    return [slice(start, start + RATE) for start in range(0, len(track), RATE)]


def _timeline(track: Track, looking: Mask, smile: Signal) -> list[TimelineEntry]:
    """A second that starts in a gap, or lies mostly in one, has no values."""
    picture, face = track.has_picture, track.has_face
    return [
        TimelineEntry(
            time=second.start // RATE,
            yaw=_typical(track["yaw"][second], 1),
            pitch=_typical(track["pitch"][second], 1),
            roll=_typical(track["roll"][second], 1),
            looking_at_camera=(
                bool(2 * looking[second].sum() >= face[second].sum())
                if face[second].any()
                else None
            ),
            smile=_typical(smile[second], 2),
            hand_movement=_typical(track["hand_speed"][second], 1),
        )
        if picture[second.start] and picture[second].mean() >= 0.5
        else TimelineEntry(time=second.start // RATE)
        for second in _seconds(track)
    ]


def _typical(signal: Signal, digits: int) -> float | None:
    middle = median(signal)
    return None if middle is None else round(middle, digits)
