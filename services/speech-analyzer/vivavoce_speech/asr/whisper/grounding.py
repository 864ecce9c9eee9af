"""Finding the sentences that Whisper wrote without attending to the sound where they lie.

It writes a sentence that was said with most of its attention on that sound. Over music or a murmur
it may write an earlier sentence again, and then attends to the original. Or it invents one, and
attends to nothing in particular. Its confidence can be high in all three cases.
"""

import numpy as np

from vivavoce_speech.asr.interface import LONGEST_STOP_FRAMES, PlacedWord, sentences
from vivavoce_speech.asr.whisper.spelling import SpelledWord

_LEAST_FOCUS = 0.5
"""Sentences that were said score over 0.7, and copies and inventions mostly under 0.4."""


def ungrounded(placed: dict[SpelledWord, PlacedWord]) -> set[SpelledWord]:
    """The words of each sentence that had too little of the decoder's attention."""
    words, found = list(placed), set()
    for sentence in sentences(list(placed.values())):
        if np.mean([_focus(word, placed[word]) for word in words[sentence]]) < _LEAST_FOCUS:
            found.update(words[sentence])
    return found


def _focus(word: SpelledWord, place: PlacedWord) -> float:
    """The share of a word's attention that lay on and beside its frames.

    Only the best head counts, since a checkpoint may not say which heads follow the speech.
    """
    heads = np.mean([word.attention[index] for index in word.spoken], axis=0)
    near = slice(max(place.start - LONGEST_STOP_FRAMES, 0), place.end + LONGEST_STOP_FRAMES)
    return float(heads[:, near].sum(axis=1).max())
