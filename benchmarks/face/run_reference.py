"""run_reference.py BUNDLE VIDEO OUT.npz: MediaPipe's Face Landmarker on every frame.

Runs in the peer's environment, so it imports nothing of Vivavoce.
"""

import sys
from typing import Any

import av
import mediapipe as mp
import numpy as np


def angles(matrix):
    """Yaw, pitch and roll in degrees, signed as in our results. MediaPipe's y and z are flipped."""
    right, _, forward = (matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)).T
    return np.degrees(
        [np.arctan2(forward[0], forward[2]), np.arcsin(forward[1]), np.arctan2(-right[1], right[0])]
    )


def main(bundle, video, out):
    vision = mp.tasks.vision
    options = vision.FaceLandmarkerOptions(
        base_options=mp.tasks.BaseOptions(model_asset_path=bundle),
        running_mode=vision.RunningMode.VIDEO,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    rows, start = [], None
    with vision.FaceLandmarker.create_from_options(options) as landmarker, av.open(video) as source:
        for frame in source.decode(video=0):
            start = frame.time if start is None else start
            pixels = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            image = mp.Image(mp.ImageFormat.SRGB, np.ascontiguousarray(pixels))
            row = {"time": frame.time - start}
            found = landmarker.detect_for_video(image, round(row["time"] * 1000))
            if found.face_landmarks:
                row |= {shape.category_name: shape.score for shape in found.face_blendshapes[0]}
                pose = angles(found.facial_transformation_matrixes[0])
                row |= dict(zip(("yaw", "pitch", "roll"), pose, strict=True))
            rows.append(row)
    names = set().union(*rows)
    columns: dict[str, Any] = {name: [row.get(name, np.nan) for row in rows] for name in names}
    np.savez(out, **columns)


if __name__ == "__main__":
    main(*sys.argv[1:])
