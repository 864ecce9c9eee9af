"""Small clips whose every moment is known, and what the reader alone makes of a file."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from tests.damage.clips import FPS, Clip
from tests.support import sounds
from vivavoce_common.contracts.results import Result
from vivavoce_common.media.audio import read_audio
from vivavoce_common.media.container import open_recording
from vivavoce_common.media.video import sample_frames


def moving(seconds, size=(96, 128), hertz=300, speed=25.0):
    """A soft texture that slides by `speed` pixels a second, over a steady tone."""
    rows, columns = size
    spots = np.random.default_rng(hertz).integers(0, 256, (rows // 8, 100), np.uint8)
    texture = cv2.resize(spots, None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC)
    colour = np.full((rows // 2, columns // 2), 128, np.uint8)

    def picture(time):
        shift = np.array([[1, 0, -speed * time], [0, 1, 0]])
        return time, [cv2.warpAffine(texture, shift, (columns, rows)), colour, colour]

    pictures = [picture(index / FPS) for index in range(round(seconds * FPS))]
    return Clip(pictures, sounds.tone(hertz, seconds))


def speechlike(seconds, hertz=200):
    """Four syllables a second."""
    return sounds.tone(hertz, seconds) * sounds.tone(2, seconds, peak=1) ** 4


@dataclass
class Reading:
    result: Result
    frames: list = field(default_factory=list)
    samples: np.ndarray | None = None

    def __post_init__(self):
        self.duration, self.flags = self.result.duration_seconds, self.result.flags
        self.gaps = [(gap.start, gap.end) for gap in self.result.gaps]
        self.causes = [gap.cause for gap in self.result.gaps]
        self.times = [frame.time for frame in self.frames]


def seen(path, face_score=None):
    with open_recording(path) as recording:
        frames = list(sample_frames(recording, 15, face_score))
        recording.picture.fill(result := Result(measurable=True))
    return Reading(result, frames=frames)


def heard(path):
    with open_recording(path) as recording:
        samples = np.concatenate(list(read_audio(recording, recording.audio)))
        recording.sound.fill(result := Result(measurable=True))
    return Reading(result, samples=samples)
