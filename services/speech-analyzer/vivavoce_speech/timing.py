"""Words placed on the frames of a window."""

from dataclasses import dataclass, replace

import numpy as np

from vivavoce_speech.masks import Mask

LONGEST_STOP_FRAMES = 10
"""A silence of more than 0.2 s lies between words, not inside one."""
_LONGEST_TAIL_FRAMES = 20
"""A model leaves a word up to 0.4 s before the voice does."""


@dataclass(frozen=True)
class PlacedWord:
    """Times are frames of the window."""

    text: str
    start: int
    end: int
    confidence: float


def with_tails(words: list[PlacedWord], speech: Mask) -> list[PlacedWord]:
    """Each word goes on for as long as the voice does, up to the next."""
    limits = [word.start for word in words[1:]] + [len(speech)]
    extended = []
    for word, limit in zip(words, limits, strict=True):
        following = speech[word.end : min(limit, word.end + _LONGEST_TAIL_FRAMES)]
        extended.append(replace(word, end=word.end + int(following.cumprod().sum())))
    return extended


def uncovered(words: list[PlacedWord], frames: int) -> Mask:
    """The frames on which no word lies."""
    free = np.ones(frames, bool)
    for word in words:
        free[word.start : word.end] = False
    return free
