"""The attention mesh: a trunk finds a face's points, and heads look again at lips and eyes."""

import json
import math
from pathlib import Path

import cv2
import numpy as np

from vivavoce_face.vision.picture import Floats, Picture, Region
from vivavoce_face.vision.runtime import Network

PATCH_MARGIN = 1.5
"""The heads were trained on patches this much larger than their part of the face."""
_IRISES = [np.arange(468, 473), np.arange(473, 478)]
_WITH_IRISES = np.array([*range(468), *[159] * 5, *[386] * 5])
"""The heads give no depth, so each iris takes that of its upper lid."""


class FineMesh:
    def __init__(self, trunk: Path, heads: Path, parts: Path) -> None:
        self._trunk, self._heads = Network(trunk), Network(heads)
        described = json.loads(parts.read_bytes())
        self._parts = [np.array(part["points"]) for part in described]
        self._corners = [part["corners"] for part in described]

    def __call__(self, picture: Picture, region: Region) -> tuple[Floats | None, float]:
        """The face's 468 points and then 5 for each iris, and the log-odds that it is a face."""
        coarse, logit, features = self._trunk(picture.rgb(region, self._trunk.side))
        if logit.item() <= 0:
            return None, logit.item()
        mesh = self._refine(coarse.reshape(-1, 3), features)
        return region.place(mesh / self._trunk.side), logit.item()

    def _refine(self, coarse: Floats, features: Floats) -> Floats:
        stride = self._trunk.side / len(features)
        frames = [
            self._frame(coarse[part, :2], *coarse[corners, :2])
            for part, corners in zip(self._parts, self._corners, strict=True)
        ]
        found = self._heads(*(self._patch(features, frame / stride) for frame in frames))
        mesh: Floats = coarse[_WITH_IRISES]
        # The heads give the three parts and then the irises, in `stride` units to a patch's cell.
        for part, points, frame in zip(
            [*self._parts, *_IRISES], found, frames + frames[1:], strict=True
        ):
            mesh[part, :2] = points.reshape(-1, 2) / stride @ frame[:, :2].T + frame[:, 2]
        return mesh

    def _frame(self, points: Floats, left: Floats, right: Floats) -> Floats:
        """The map from a patch's cells to the crop's pixels, which makes the corners level."""
        angle = math.atan2(right[1] - left[1], right[0] - left[0])
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]])
        level = turn.T @ points.T
        low, high = level.min(axis=1), level.max(axis=1)
        size = (high - low) * PATCH_MARGIN
        return np.column_stack([turn * size / self._heads.side, turn @ (low + high - size) / 2])

    def _patch(self, features: Floats, frame: Floats) -> Floats:
        # A frame counts from the corner of a cell, and OpenCV from its centre.
        warp = frame.copy()
        warp[:, 2] += (frame[:, 0] + frame[:, 1] - 1) / 2
        side, flags = self._heads.side, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(features, warp, (side, side), flags=flags), np.float32)
