"""Tracks written by hand: a resting face, with changes laid over it."""

import numpy as np

from vivavoce_face.result import summarise
from vivavoce_face.track import RATE, Track, ticks

AT_REST = {
    "faces": 1,
    "light": 180,
    "whites": 130,
    "camera_speed": 0,
    "eye_span": 0.1,
    "eye_pixels": 120,
    "yaw": 0,
    "pitch": 0,
    "roll": 0,
    "opening": 0.33,
    "iris_x": 0,
    "iris_y": -0.06,
    "mouth_width": 0.55,
    "corner_lift": 0,
    "lip_gap": 0.01,
    "smile": 0.02,
    "blink": 0.1,
    "outer_brows_up": 0.1,
    "inner_brows_up": 0.02,
    "brows_down": 0.1,
    "squint": 0.3,
    "upper_lip_up": 0.02,
    "jaw_open": 0.03,
    "lips_pressed": 0.05,
}
SMILE = {"smile": 0.8, "mouth_width": 0.16, "corner_lift": 0.08, "upper_lip_up": 0.6}


def resting(seconds=10, **rest):
    track = Track(seconds)
    for name, value in (AT_REST | rest).items():
        track[name][:] = value
    track.frames = len(track)
    return track


def during(track, start, end, **changes):
    """Add to some signals for a while."""
    for name, change in changes.items():
        track[name][ticks(start) : ticks(end)] += change
    return track


def without_face(track, start, end):
    face_signals = [name for name in AT_REST if name not in ("faces", "light")]
    return during(track, start, end, faces=-1, **dict.fromkeys(face_signals, np.nan))


def swinging(track, name, start, degrees, hertz, cycles):
    """Swing an angle from its rest to `degrees` and back."""
    time = np.arange(ticks(start + cycles / hertz) - ticks(start)) / RATE
    swing = degrees * np.sin(np.pi * hertz * time) ** 2
    return during(track, start, start + cycles / hertz, **{name: swing})


def events(track, kind):
    return [(event.start, event.end) for event in summarise(track).events if event.type == kind]
