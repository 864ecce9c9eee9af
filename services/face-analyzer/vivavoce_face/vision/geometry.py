"""From landmarks to a few plain measures: the head's angles, and lengths on the face.

Numbers in lists are points of MediaPipe's face mesh. Left and right are the picture's.
"""

import math

import numpy as np

from vivavoce_face.vision.picture import Floats

# The mesh's depth exaggerates turns, and a level head's forehead leans back. Both are fitted to
# the reference model by `python -m benchmarks.face.calibrate`.
YAW_GAIN = 0.9
PITCH_GAIN = 0.79
PITCH_OFFSET_DEGREES = -2.2

MESH_POINTS = 478
_LEFT_SIDE, _RIGHT_SIDE = [33, 133, 234, 127, 61], [263, 362, 454, 356, 291]
_FOREHEAD, _NOSE_BASE = [168, 151, 10], [98, 2, 327]
_X, _Y = 0, 1

# Each length runs along one axis of the head, from the mean of some points to the mean of others.
_LENGTHS = {
    "mouth_width": (_X, [61], [291]),
    "corner_lift": (_Y, [61, 291], [13, 14]),
    "lip_gap": (_Y, [13], [14]),
}
_MEASURES = ("yaw", "pitch", "roll", "eye_span", *_LENGTHS)


def _length_weights() -> Floats:
    weights = np.zeros((len(_LENGTHS), MESH_POINTS, 3))
    for row, (axis, start, end) in zip(weights, _LENGTHS.values(), strict=True):
        row[start, axis] -= 1 / len(start)
        row[end, axis] += 1 / len(end)
    return weights.reshape(len(_LENGTHS), -1)


_LENGTH_WEIGHTS = _length_weights()


def measure_face(mesh: Floats) -> dict[str, float]:
    """Angles in degrees, and lengths in eye spans (outer corner to outer corner) as if face on.

    Yaw is positive towards the picture's right, pitch upwards, and roll clockwise.
    """
    right, _, back = axes = head_axes(mesh)
    eye_span = math.dist(mesh[33], mesh[263])
    frontal = mesh @ axes.T / eye_span
    values = (
        YAW_GAIN * math.degrees(math.atan2(-back[0], back[2])),
        PITCH_GAIN * math.degrees(math.asin(back[1])) + PITCH_OFFSET_DEGREES,
        math.degrees(math.atan2(right[1], right[0])),
        eye_span,
        *(_LENGTH_WEIGHTS @ frontal.ravel()),
    )
    return dict(zip(_MEASURES, values, strict=True))


def head_axes(mesh: Floats) -> Floats:
    """The directions, as rows, of the head's own right, down and back."""
    right = _unit((mesh[_RIGHT_SIDE] - mesh[_LEFT_SIDE]).sum(axis=0))
    down = (mesh[_NOSE_BASE] - mesh[_FOREHEAD]).sum(axis=0)
    down = _unit(down - right * (down @ right))
    back = right[[1, 2, 0]] * down[[2, 0, 1]] - right[[2, 0, 1]] * down[[1, 2, 0]]  # right × down
    return np.array([right, down, back])


def _unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector)
