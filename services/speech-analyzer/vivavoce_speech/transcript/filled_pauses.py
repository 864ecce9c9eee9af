"""Finding the fillers that a recogniser left out, in voiced sound that carries no word.

A hesitation is one vowel or hum, held at one pitch. A cough or a breath has no pitch.
"""

import numpy as np

from vivavoce_common.fillers import WRITTEN_HESITATIONS
from vivavoce_common.sentences import ends_sentence
from vivavoce_speech.asr.interface import PlacedWord, uncovered
from vivavoce_speech.audio.masks import runs, widened
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import CERTAIN_SHARE
from vivavoce_speech.runtime.sessions import Floats

_SHORTEST_FRAMES, _LONGEST_FRAMES = 12, 100
"""A filler lasts from a quarter of a second to two."""
_VOICED_SHARE = 0.6
_PITCH_RANGE_SEMITONES = 4
"""A filler sags by a tone or so. A laugh or an exclamation moves further."""
_CONFIDENCE = 0.5
"""The confidence given to a filler that is found here. Its sound is sure, but its spelling is a
guess."""


def with_hesitations(
    words: list[PlacedWord], speech: Speech, language: str, hertz: Floats
) -> list[PlacedWord]:
    if language not in WRITTEN_HESITATIONS:
        return words
    said = ~uncovered(words, len(speech.voice.likely))
    near = widened(said, _LONGEST_FRAMES)

    def spelt(start: int) -> str:
        before = [word.text for word in words if word.start < start]
        text = f"{WRITTEN_HESITATIONS[language]},"
        return text.capitalize() if not before or ends_sentence(before[-1]) else text

    found = [
        PlacedWord(spelt(start), start, end, _CONFIDENCE)
        for start, end in runs(speech.voice.likely & ~said)
        if _SHORTEST_FRAMES <= end - start <= _LONGEST_FRAMES
        and near[start:end].any()
        and speech.voice.certain[start:end].mean() >= CERTAIN_SHARE
        and _is_held(hertz[start:end])
    ]
    return sorted([*words, *found], key=lambda word: word.start)


def _is_held(hertz: Floats) -> bool:
    voiced = hertz[hertz > 0]
    if len(voiced) < _VOICED_SHARE * len(hertz):
        return False
    low, high = np.percentile(voiced, (10, 90))
    return bool(12 * np.log2(high / low) <= _PITCH_RANGE_SEMITONES)
