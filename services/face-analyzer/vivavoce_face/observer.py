"""Which model looks at which frame. The detectors rest while nothing new happens."""

import math

import numpy as np

from vivavoce_face.classifier import Classifier
from vivavoce_face.vision.eyes import measure_eyes
from vivavoce_face.vision.faces import Face, FaceTracker
from vivavoce_face.vision.geometry import measure_face
from vivavoce_face.vision.hands import HandTracker
from vivavoce_face.vision.motion import Motion
from vivavoce_face.vision.networks import Networks
from vivavoce_face.vision.picture import WHOLE, Picture

GLANCE_SECONDS = 0.2
"""How often motion is measured and hands followed. A gesture's stroke lasts longer."""
BUSY_SEARCH_SECONDS = 0.4
"""How often the detectors look for new faces and hands while something moves beside the face."""
CALM_SEARCH_SECONDS = 2.0
"""And for faces while nothing does, in case one came in too slowly to notice."""
MIN_MOTION = 0.04
"""In eye spans squared: the patch that two moving fingers change."""
HANDS_LINGER_SECONDS = 2.0
"""Hands are followed this long after the face is lost, since they may be what hides it."""
CLASSIFY_SECONDS = 0.4
"""How often an operator's classifier runs, which is less than an expression must last."""
_EARLY_SECONDS = 0.03
"""Half a tick, so that an uneven frame does not put off what is due by a whole one."""


class _Timer:
    def __init__(self) -> None:
        self._last = -math.inf

    def is_due(self, time: float, interval: float) -> bool:
        """Whether the interval has passed; if so, the next one starts."""
        due = time - self._last >= interval - _EARLY_SECONDS
        if due:
            self._last = time
        return due


class Observer:
    """Turns the pictures of one video, in order, into the rows of its track."""

    def __init__(self, networks: Networks, classifier: Classifier | None = None) -> None:
        self._networks, self._classifier = networks, classifier
        self._faces, self._hands = FaceTracker(networks), HandTracker(networks)
        self._motion = Motion()
        self._glance, self._search, self._classify = _Timer(), _Timer(), _Timer()
        self._face: Face | None = None
        self._seen_at = -math.inf
        self._eye_span = 0.1
        self._standing: dict[str, float] = {}
        """What is measured less often than every tick."""

    def observe(self, picture: Picture) -> dict[str, float]:
        time = picture.time
        glance = self._glance.is_due(time, GLANCE_SECONDS)
        busy = glance and self._is_busy(picture)
        interval = BUSY_SEARCH_SECONDS if busy else CALM_SEARCH_SECONDS
        scan = glance and self._search.is_due(time, interval)

        row = self._read_face(picture, scan)
        if self._classifier and self._face and self._classify.is_due(time, CLASSIFY_SECONDS):
            self._standing["label"] = self._classifier.classify(picture, self._face)
        if glance:
            self._standing["hand_speed"] = self._hand_speed(picture, search=scan and busy)
        if scan:
            self._standing["light"] = self._light(picture)
        return self._standing | row | {"faces": self._faces.count}

    def _is_busy(self, picture: Picture) -> bool:
        moving = self._motion.beside(self._face.region if self._face else None, picture)
        return moving > MIN_MOTION * self._eye_span**2

    def _read_face(self, picture: Picture, scan: bool) -> dict[str, float]:
        """On every tick, so that no blink falls between."""
        self._face = self._faces.follow(picture, scan)
        if not self._face:
            return {}
        mesh = self._face.mesh
        row = measure_face(mesh) | self._networks.shapes(mesh)
        self._seen_at, self._eye_span = picture.time, row["eye_span"]
        row["eye_pixels"] = self._eye_span * picture.pixels
        return row | measure_eyes(mesh, row["yaw"])

    def _hand_speed(self, picture: Picture, search: bool) -> float:
        """In eye spans a second, so that the distance from the camera does not matter."""
        if picture.time - self._seen_at > HANDS_LINGER_SECONDS:
            return math.nan
        speed = self._hands.follow(picture, search)
        return math.nan if speed is None else speed / self._eye_span

    def _light(self, picture: Picture) -> float:
        """The highlights on and around the face, as its mean would call dark skin a dark room."""
        region = self._face.region if self._face else WHOLE
        return float(np.percentile(picture.luma(region, 32), 95))
