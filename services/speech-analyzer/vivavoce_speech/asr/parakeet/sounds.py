"""Four broad kinds of speech sound, told both from a word's letters and from audio frames.

They are too coarse to tell words apart, but enough to find where one ends and the next begins.
"""

import re
import unicodedata
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from vivavoce_common.media.audio import Samples
from vivavoce_speech.audio.masks import Mask
from vivavoce_speech.audio.windows import FRAME_SAMPLES, FRAME_SECONDS

VOWEL, HISS, STOP, SONORANT = range(4)
_LETTERS = {
    VOWEL: "aeiouyæøаеиоуыэюяієαεηιουω",  # noqa: RUF001
    HISS: "jsxzßжзсцчшщζξσςψ",  # noqa: RUF001
    SONORANT: "lmnrwłлмнрλμνρ",  # noqa: RUF001
}
"""Latin, Cyrillic and Greek, which are the alphabets of Parakeet's languages."""
_KINDS = {letter: kind for kind, letters in _LETTERS.items() for letter in letters}
_HISSED = re.compile(r"[sc]h|c(?=[eiy])|t(?=io)")
_SYLLABLE = "tan"
"""Each digit is aligned as if it were this syllable."""
_BAND_EDGES_HZ = (100, 450, 2750, 8000)
_MEANS = np.array([[0.6, -0.4, -0.4], [-0.9, 1.7, 0.1], [-1.0, 0.4, 0.3], [-0.4, -0.3, 0.8]])
_DEVIATION = 0.8
"""For each kind, the mean of three features: the middle band's level, and the levels of the high
and the low band relative to it. They are in standard deviations of the speaker's own speech, and
were fitted on 11 speakers of English."""


def spelt(word: str) -> list[int]:
    """The kinds of sound in a word, in order. Any other letter counts as a stop."""
    plain = re.sub(r"\d", _SYLLABLE, unicodedata.normalize("NFD", word.lower()))
    letters = filter(str.isalpha, _HISSED.sub("s", plain))
    return [kind for kind, _ in groupby(_KINDS.get(each, STOP) for each in letters)] or [VOWEL]


def fits(samples: Samples, voiced: Mask) -> NDArray[np.float64]:
    """Frames by kinds: the log of the frame's likelihood in that kind over its mean in all."""
    frames = samples.reshape(-1, FRAME_SAMPLES) * np.hanning(FRAME_SAMPLES)
    power = np.abs(np.fft.rfft(frames)) ** 2 + 1e-9
    bins = (round(hertz * FRAME_SECONDS) for hertz in _BAND_EDGES_HZ)
    low, middle, high = (np.log(power[:, a:b].sum(axis=1)) for a, b in pairwise(bins))
    levels = np.column_stack([middle, high - middle, low - middle])
    levels = (levels - levels[voiced].mean(axis=0)) / (levels[voiced].std(axis=0) + 1e-6)
    scores = -0.5 * (((levels[:, None] - _MEANS) / _DEVIATION) ** 2).sum(axis=2)
    scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True) - np.log(len(_MEANS))
    return np.asarray(scores)
