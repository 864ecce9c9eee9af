"""Reading the signals of a track from the face's meshes, many at a time."""

from vivavoce_face.track import Track
from vivavoce_face.vision.eyes import measure_eyes
from vivavoce_face.vision.geometry import measure_face
from vivavoce_face.vision.picture import Floats
from vivavoce_face.vision.shapes import Shapes

BATCH_FRAMES = 60
"""A model's run empties the processor's cache, so reading one mesh after each costs double."""


class Recorder:
    """Fills a track, which is complete once `close` has been called."""

    def __init__(self, track: Track, shapes: Shapes) -> None:
        self._track, self._shapes = track, shapes
        self._waiting: list[tuple[float, dict[str, float], Floats | None]] = []

    def add(self, time: float, row: dict[str, float], mesh: Floats | None) -> None:
        self._waiting.append((time, row, mesh))
        if len(self._waiting) == BATCH_FRAMES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._track.close()

    def _flush(self) -> None:
        shapes = iter(self._shapes([mesh for *_, mesh in self._waiting if mesh is not None]))
        for time, row, mesh in self._waiting:
            if mesh is not None:
                face = measure_face(mesh)
                row.update(face | next(shapes) | measure_eyes(mesh, face["yaw"]))
            self._track.add(time, row)
        self._waiting.clear()
