"""What weakens a track's reading, and which measures are left out for it."""

import numpy as np

from vivavoce_common.contracts.results import Flag
from vivavoce_face import conditions
from vivavoce_face.conditions import prevails
from vivavoce_face.reading.series import Run, runs, smooth, windows
from vivavoce_face.track import RATE, Mask, Signal, Track

RATE_SECONDS = 2.0
"""The frame rate is taken over this long, so that a few dropped frames do not lower it much."""
PADDING_SECONDS = 0.6
"""Takes in the frames before and after a repeat, at three or more frames a second."""
MIN_STIR, PADDING_STIR = 0.5, 0.3
"""In levels, and as a share of the stir on either side. An encoder touches up a repeat a little."""
FROZEN_STIR, FROZEN_SECONDS = 0.03, 3.0
"""A very still person, dim and hard compressed, stays under this for about half a second."""
FROZEN_SHARE = 0.95
"""Of the ticks. The rest are keyframes; a camera that gives one frame a second has more."""
JOLT_SECONDS = 0.5
"""The background must move for half of this. A cut moves it for one glance."""

TINY_FACE_PIXELS = 30
"""Between the outer corners of the eyes. Below it, a fifth of smiles and glances are misread."""
FAINT_WHITES = 25
"""Of 255, a fifth of what good light gives. Below it, a quarter of glances are misread."""

_HEAD_GESTURES = ("nod", "head_shake")
_QUICK = ("blink", *_HEAD_GESTURES)
_LOOKS = ("smile", "look_away", "facingCameraRatio", "expressions")


def flags(track: Track) -> list[Flag]:
    """Each is judged over the time with a face, and light and rate over all of the picture too."""
    face, picture = track.has_face, track.has_picture
    light, whites = track["light"], track["whites"]
    dark, slow = conditions.is_dark(light, whites), conditions.is_slow(frame_rate(track))
    raised: dict[Flag, bool] = {
        "dark": prevails(dark[face]) or prevails(dark[picture]),
        "backlit": prevails(conditions.is_backlit(light, whites)[face]),
        "small_face": prevails(conditions.is_small(track["eye_pixels"], track["eye_span"])[face]),
        "low_frame_rate": prevails(slow[face]) or prevails(slow[picture]),
        "unsteady_camera": prevails(camera_moves(track)[face]),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def withheld(track: Track) -> list[str]:
    """The measures that `python -m benchmarks.face.degraded` shows to fail on such a recording."""
    raised, face = flags(track), track.has_face

    def is_under(signal: Signal, limit: float) -> bool:
        return prevails((signal < limit)[face])

    failures = [
        (is_under(track["eye_pixels"], conditions.SMALL_FACE_PIXELS), _QUICK),
        ("dark" in raised or "backlit" in raised, (*_QUICK, "hand_gesture")),
        ("low_frame_rate" in raised, _QUICK),
        ("unsteady_camera" in raised, _HEAD_GESTURES),
        (is_under(track["eye_pixels"], TINY_FACE_PIXELS), _LOOKS),
        (is_under(track["whites"], FAINT_WHITES), _LOOKS),
        (is_under(track["eye_span"], conditions.DISTANT_FACE), ("hand_gesture",)),
    ]
    return list(dict.fromkeys(name for fails, names in failures if fails for name in names))


def frame_rate(track: Track) -> Signal:
    """Around each tick, in frames a second, up to `RATE`. Repeats of a frame do not count."""
    picture = track.has_picture
    observed = np.maximum(windows(picture * 1.0, RATE_SECONDS, beyond=0).sum(axis=1), 1)
    held, padded = (
        windows(stale * 1.0, RATE_SECONDS, beyond=0).sum(axis=1)
        for stale in (track["held"] == 1, _is_padding(track["stir"]))
    )
    return np.asarray(RATE * (1 - np.maximum(held, padded) / observed))


def _is_padding(stir: Signal) -> Mask:
    """A moving face stops dead and at once moves on, as when a slow camera's frames repeat."""
    around = windows(np.nan_to_num(stir), PADDING_SECONDS, beyond=0)
    middle = around.shape[1] // 2
    moving = np.minimum(around[:, :middle].max(axis=1), around[:, middle + 1 :].max(axis=1))
    return np.asarray((moving > MIN_STIR) & (stir < PADDING_STIR * moving))


def freezes(track: Track) -> list[Run]:
    """Where the face's own pixels stand still, as a camera tile can in a screen that moves."""
    same = track["stir"] < FROZEN_STIR
    stretches = runs(same, at_least=FROZEN_SECONDS, bridge=1 / RATE)
    return [run for run in stretches if same[slice(*run)].mean() >= FROZEN_SHARE]


def camera_moves(track: Track) -> Mask:
    return conditions.is_moving(smooth(track["camera_speed"], JOLT_SECONDS))
