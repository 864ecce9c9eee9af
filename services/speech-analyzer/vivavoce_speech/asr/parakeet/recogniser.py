"""Parakeet as a recogniser. It is told no language, and writes the one that it hears."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from onnxruntime import __version__ as runtime_version

from vivavoce_common.media.audio import Samples
from vivavoce_speech.asr.interface import Memory, PlacedWord
from vivavoce_speech.asr.parakeet.checkpoint import Config
from vivavoce_speech.asr.parakeet.decoding import decode, with_symbols
from vivavoce_speech.asr.parakeet.keyword_boosting import with_terms
from vivavoce_speech.asr.parakeet.spectrogram import hop_for, log_mel
from vivavoce_speech.asr.parakeet.spelling import SpelledWord, Speller
from vivavoce_speech.asr.parakeet.timing import place
from vivavoce_speech.asr.parakeet.transducer import Transducer
from vivavoce_speech.audio.masks import Mask, widened
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import background_power
from vivavoce_speech.audio.windows import FRAME_SAMPLES, frame_power
from vivavoce_speech.runtime.sessions import Floats
from vivavoce_speech.settings import PARAKEET_LANGUAGES

_MARGIN_FRAMES = 5
"""A tenth of a second at each end of a silence is kept, which is enough to place a comma."""
_GUESS_CONFIDENCE = 0.5
_ABOVE_BACKGROUND = 10
_SILENT_POWER = (1e-3, 1e-2)
"""Relative to the speech's power. Any sound 30 dB under it counts as silence, and so does steady
background noise 20 dB under it."""


class ParakeetRecogniser:
    memory = Memory(weights=650, window=150)

    def __init__(self, folder: Path, encoder: InferenceSession) -> None:
        config = Config.read(folder)
        self._encoder, self._config = encoder, config.encoder_config
        self._transducer, self._speller = Transducer(folder, config), Speller(folder)
        self.versions: Mapping[str, str] = {"onnxruntime": runtime_version}

    def knows(self, language: str) -> bool:
        return language in PARAKEET_LANGUAGES

    def hear(self, speech: Speech) -> "_Hearing":
        return _Hearing(speech, self)

    def read(self, speech: Speech, terms: tuple[str, ...]) -> list[PlacedWord]:
        if not speech.voice.likely.any():
            return []
        frames = np.flatnonzero(_audible(speech))
        samples = speech.samples.reshape(-1, FRAME_SAMPLES)[frames].ravel()
        hop = hop_for(samples)
        sound = self._encode(samples, hop)
        tokens = decode(sound, self._transducer, self._speller)
        words = self._speller.words(with_symbols(tokens, sound, self._transducer, self._speller))
        if len(words) > 1 and _is_guessed(words[-1]):
            words.pop()
        words = with_terms(words, terms, sound, self._transducer, self._speller)

        step = self._config.subsampling_factor * hop / FRAME_SAMPLES
        drafted = [
            PlacedWord(w.text, round(w.start * step), round(w.end * step) + 1, w.confidence)
            for w in words
        ]
        return place(drafted, speech, frames)

    def _encode(self, samples: Samples, hop: int) -> Floats:
        mel = log_mel(samples, self._config.num_mel_bins, hop)
        return np.asarray(self._encoder.run(None, {"mel": mel[None, None]})[0])


@dataclass(frozen=True)
class _Hearing:
    speech: Speech
    model: ParakeetRecogniser

    def part(self, start: int, end: int) -> "_Hearing":
        return self.model.hear(self.speech.part(start, end))

    def read(self, language: str, terms: tuple[str, ...] = ()) -> list[PlacedWord]:
        return self.model.read(self.speech, terms)


def _is_guessed(last: SpelledWord) -> bool:
    """Where the sound ends inside a sentence, the model may write the word that would follow."""
    return last.text[-1].isalnum() and last.confidence < _GUESS_CONFIDENCE


def _audible(speech: Speech) -> Mask:
    """The frames to give the encoder. Silence is cut out, since it costs as much as speech.

    A frame must also be quiet to be cut out, because the voice detector misses speech in noise.
    """
    power = frame_power(speech.samples)
    least, most = np.percentile(power[speech.voice.likely], 90) * np.array(_SILENT_POWER)
    floor = np.clip(_ABOVE_BACKGROUND * background_power(power), least, most)
    return widened(speech.voice.likely | (power > floor), _MARGIN_FRAMES)
