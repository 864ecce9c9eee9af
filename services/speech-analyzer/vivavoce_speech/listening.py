"""Find where somebody speaks in a recording, and meter its sound on the way."""

from collections.abc import Iterator

import av

from vivavoce_common.media.audio import Samples, read_audio
from vivavoce_common.media.container import Recording
from vivavoce_speech.gain import evened, levelled
from vivavoce_speech.levels import LevelMeter
from vivavoce_speech.masks import Mask
from vivavoce_speech.recogniser import Speech
from vivavoce_speech.voice import VoiceDetector
from vivavoce_speech.windows import windows


def spoken_windows(
    recording: Recording, stream: av.AudioStream, detector: VoiceDetector, levels: LevelMeter
) -> Iterator[Speech]:
    """Yield the windows in which somebody speaks. A model invents text for the others."""

    def find_speech(samples: Samples) -> Mask:
        return detector.listen(levelled(samples)).likely

    for window in windows(read_audio(recording, stream, find_speech=find_speech)):
        samples = levelled(window.samples)
        voice = detector.listen(samples)
        levels.add(window.samples, voice.likely)
        if voice.likely.any():
            yield Speech(window.start, evened(samples, voice.likely, voice.certain), voice)
