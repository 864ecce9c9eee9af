"""Following the main face from frame to frame, and counting the others."""

import math
from dataclasses import dataclass

from vivavoce_face.vision.networks import Detection, Networks
from vivavoce_face.vision.picture import WHOLE, Floats, Picture, Region, direction

CROP_MARGIN = 1.5
"""The mesh was trained on crops this much larger than the face."""
MAX_DRIFT = 0.12
"""In crop widths. A face further than this from its crop's centre is measured again, centred."""
MIN_SCORE = 0.5
UNCONFIRMED_SCORE = 0.6
"""A face too distant or hidden for the mesh counts if two scans running are this sure of it."""
TAKEOVER_SIZE = 1.3
"""Another face becomes the main one when it is this much larger in two scans running."""
PATIENCE_SECONDS = 0.3
"""For this long after the main face is lost, as in a blur, no bystander takes its place."""
_OUTER_EYE_CORNERS = [33, 263]


@dataclass(frozen=True)
class Face:
    mesh: Floats
    region: Region


class FaceTracker:
    """The main face is the largest, and it stays the main one for as long as it is in view."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._face: Face | None = None
        self._seen_at = -math.inf
        self._others: list[Region] = []
        self._bystanders: list[Region] = []
        """The others, as they were when the main face was last seen."""
        self._candidates: list[Region] = []
        self._outgrown = False

    @property
    def count(self) -> int:
        """The main face, and the others that the latest scan found."""
        main = self._face
        others = [box for box in self._others if not (main and _is_within(box, main.region))]
        return len(others) + (main is not None)

    def follow(self, picture: Picture, scan: bool) -> Face | None:
        """The main face in the next picture. With `scan`, look over the whole picture as well."""
        tracked = self._face
        self._face = self._fit(picture, tracked.region) if tracked else None
        if not self._face:
            near = self._networks.near_faces(picture, WHOLE, MIN_SCORE)
            self._face = self._acquire(picture, near)
        # Once a face has come or gone, the last scan no longer says who is who.
        if scan or bool(tracked) != bool(self._face):
            detections = self._networks.far_faces(picture, WHOLE, MIN_SCORE)
            self._face = self._face or self._acquire(picture, detections)
            self._recentre(picture, detections)
            self._survey(picture, detections)
        if self._face:
            self._seen_at, self._bystanders = picture.time, self._others
        return self._face

    def _acquire(self, picture: Picture, detections: list[Detection]) -> Face | None:
        patient = picture.time - self._seen_at < PATIENCE_SECONDS
        for detection in sorted(detections, key=lambda found: -found.box.size):
            if patient and _is_among(detection.box, self._bystanders):
                continue
            if face := self._fit(picture, _crop(detection), from_detector=True):
                return face
        return None

    def _recentre(self, picture: Picture, detections: list[Detection]) -> None:
        """After a cut or a jolt the mesh can settle beside the face, and only creep back."""
        if main := self._face:
            own = min(detections, key=lambda found: found.box.distance(main.region), default=None)
            if own and 2 * MAX_DRIFT < own.box.distance(main.region) / main.region.size < 0.5:
                self._face = self._fit(picture, _crop(own), from_detector=True) or main

    def _survey(self, picture: Picture, detections: list[Detection]) -> None:
        main = self._face
        rest = [found for found in detections if not (main and _is_within(found.box, main.region))]
        others = [found for found in rest if self._is_face(picture, found)]
        self._candidates = [found.box for found in rest]
        self._others = [found.box for found in others]

        main_size = main.region.size / CROP_MARGIN if main else math.inf
        larger = [found for found in others if found.box.size > TAKEOVER_SIZE * main_size]
        if main and larger and self._outgrown:
            largest = max(larger, key=lambda found: found.box.size)
            if face := self._fit(picture, _crop(largest), from_detector=True):
                self._face = face
                self._others.append(Region(main.region.x, main.region.y, main_size))
        self._outgrown = bool(larger)

    def _is_face(self, picture: Picture, found: Detection) -> bool:
        if found.score >= UNCONFIRMED_SCORE and _is_among(found.box, self._candidates):
            return True
        return self._networks.shows_face(picture, _crop(found))

    def _fit(self, picture: Picture, crop: Region, from_detector: bool = False) -> Face | None:
        face = self._measure(picture, crop)
        if face is None:
            return None
        drift = (face.region.distance(crop) + abs(face.region.size - crop.size)) / crop.size
        return self._measure(picture, face.region) if from_detector or drift > MAX_DRIFT else face

    def _measure(self, picture: Picture, crop: Region) -> Face | None:
        mesh = self._networks.mesh(picture, crop)
        if mesh is None:
            return None
        return Face(mesh, Region.around(mesh, direction(*mesh[_OUTER_EYE_CORNERS]), CROP_MARGIN))


def _crop(detection: Detection) -> Region:
    box, eyes = detection.box, detection.keypoints[:2]
    return Region(box.x, box.y, box.size * CROP_MARGIN, direction(*eyes))


def _is_within(box: Region, crop: Region) -> bool:
    """Two faces side by side are always further apart than this."""
    return box.distance(crop) < crop.size / 2


def _is_among(box: Region, boxes: list[Region]) -> bool:
    return any(box.distance(other) < max(box.size, other.size) / 2 for other in boxes)
