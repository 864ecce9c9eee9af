"""What the analyzer asks of a speech recognition model, and the words that it gets back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from vivavoce_common.sentences import ends_sentence
from vivavoce_speech.audio.masks import Mask
from vivavoce_speech.audio.speech import Speech

LONGEST_STOP_FRAMES = 10
"""A silence of more than 0.2 s lies between words, not inside one."""


@dataclass(frozen=True)
class PlacedWord:
    """A word whose start and end are counted in frames of its window."""

    text: str
    start: int
    end: int
    confidence: float


def uncovered(words: list[PlacedWord], frames: int) -> Mask:
    """The frames on which no word lies."""
    free = np.ones(frames, bool)
    for word in words:
        free[word.start : word.end] = False
    return free


def sentences(words: list[PlacedWord]) -> Iterator[slice]:
    first = 0
    for end, word in enumerate(words, 1):
        if end == len(words) or ends_sentence(word.text, words[end].text):
            yield slice(first, end)
            first = end


class Hearing(Protocol):
    """A stretch of speech that a model has taken in, and can transcribe more than once."""

    @property
    def speech(self) -> Speech: ...

    def read(self, language: str, terms: tuple[str, ...] = ()) -> list[PlacedWord]:
        """Transcribe the speech into words, with case, punctuation and fillers.

        Where the sound allows it, the model favours the `terms`, which are names and phrases that
        may be said. They are the same for every window of a recording.
        """

    def part(self, start: int, end: int) -> "Hearing":
        """The hearing of these frames alone. It reuses the encoder's work if the model can."""


@dataclass(frozen=True)
class Memory:
    """The memory that a model needs, in megabytes."""

    weights: int
    window: int
    """The working memory for each window that is being transcribed."""


class Recogniser(Protocol):
    """One loaded model. Windows, guards and measures are the same for all of them."""

    @property
    def versions(self) -> Mapping[str, str]:
        """The libraries that run it, for the result's provenance."""

    @property
    def memory(self) -> Memory: ...

    def knows(self, language: str) -> bool: ...

    def hear(self, speech: Speech) -> Hearing:
        """Take in the speech. Whisper runs its encoder here, which is most of its work."""
