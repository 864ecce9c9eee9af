"""The lids and the iris, from the fine mesh. Left and right are the picture's."""

from statistics import fmean

import numpy as np

from vivavoce_face.vision.picture import Floats

ONE_EYE_DEGREES = 25
"""Beyond this yaw the nose hides part of the far eye, so only the near one is read."""

# For each eye: its left and right corner, the iris, and three points on each lid, upper first.
_EYES = np.array(
    [
        [33, 133, 468, 160, 159, 158, 144, 145, 153],
        [362, 263, 473, 385, 386, 387, 380, 374, 373],
    ]
)


def measure_eyes(mesh: Floats, yaw: float) -> dict[str, float]:
    """The mean of the eyes, in eye widths, with x towards the picture's right and y down."""
    seen = _EYES[[int(yaw < 0)]] if abs(yaw) > ONE_EYE_DEGREES else _EYES
    opening, offset = 0.0, 0j
    for left, right, iris, *lids in (mesh[seen, 0] + 1j * mesh[seen, 1]).tolist():
        gaps = [abs(upper - lower) for upper, lower in zip(lids[:3], lids[3:], strict=True)]
        opening += fmean(gaps) / abs(right - left) / len(seen)
        offset += (iris - (left + right) / 2) / (right - left) / len(seen)
    return {"opening": opening, "iris_x": offset.real, "iris_y": offset.imag}
