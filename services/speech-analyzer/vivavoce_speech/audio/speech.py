"""Find where somebody speaks in a recording, and meter its sound on the way."""

from collections.abc import Iterator
from dataclasses import dataclass

from vivavoce_common.contracts.results import Span
from vivavoce_common.media.audio import Samples, read_audio
from vivavoce_common.media.container import Recording
from vivavoce_speech.audio.gain import evened, levelled
from vivavoce_speech.audio.levels import LevelMeter, find_echoes
from vivavoce_speech.audio.masks import Mask
from vivavoce_speech.audio.vad import Voice, VoiceDetector
from vivavoce_speech.audio.windows import FRAME_SAMPLES, FRAME_SECONDS, windows


@dataclass(frozen=True, eq=False)
class Speech:
    """A window in which somebody speaks."""

    start: float
    samples: Samples
    voice: Voice

    @property
    def end(self) -> float:
        return self.seconds(len(self.voice.likely))

    def seconds(self, frame: int) -> float:
        """A frame's time in the video."""
        return self.start + frame * FRAME_SECONDS

    def part(self, start: int, end: int) -> "Speech":
        samples = self.samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES]
        voice = Voice(self.voice.likely[start:end], self.voice.certain[start:end])
        return Speech(self.seconds(start), samples, voice)


class Sound:
    """Reads a recording's sound once, and collects its levels and echoes on the way."""

    def __init__(self, recording: Recording, detector: VoiceDetector) -> None:
        self.recording, self.detector = recording, detector
        self.levels = LevelMeter()
        self.echoes: list[Span] = []
        self.fullest: Speech | None = None
        """The window with the most speech so far."""

    def spoken_windows(self) -> Iterator[Speech]:
        """Yield the windows in which somebody speaks. A model invents text for the others."""
        assert self.recording.audio
        for window in windows(read_audio(self.recording, self.recording.audio, self._find_speech)):
            samples = levelled(window.samples)
            voice = self.detector.listen(samples)
            self.levels.add(window.samples, voice.likely)
            if voice.likely.any():
                self.echoes += find_echoes(window)
                speech = Speech(window.start, evened(samples, voice.likely, voice.certain), voice)
                if not self.fullest or voice.likely.sum() > self.fullest.voice.likely.sum():
                    self.fullest = speech
                yield speech

    def _find_speech(self, samples: Samples) -> Mask:
        return self.detector.listen(levelled(samples)).likely
