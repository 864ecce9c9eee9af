"""Whisper as a recogniser: a plain draft for the words, and a hesitant one for the fillers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from vivavoce_speech.asr.interface import Memory, PlacedWord
from vivavoce_speech.asr.whisper.engine import Draft, Encoding, Engine, TermBias
from vivavoce_speech.asr.whisper.grounding import ungrounded
from vivavoce_speech.asr.whisper.merging import (
    HESITANT_CONTEXTS,
    Words,
    lacks_punctuation,
    merge,
    punctuated_example,
    with_punctuation,
)
from vivavoce_speech.asr.whisper.spelling import Vocabulary, spell
from vivavoce_speech.asr.whisper.timing import place
from vivavoce_speech.audio.masks import Mask, runs, widened
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import background_power
from vivavoce_speech.audio.windows import MARGIN_FRAMES, WORD_FRAMES, frame_power
from vivavoce_speech.runtime.sessions import Floats

_ABOVE_BACKGROUND = 4
"""A frame 6 dB above the background counts as sound, since it may be speech that the voice detector
missed. Whisper misses anything fainter too."""
_INAUDIBLE = 10 ** (-50 / 10)
"""A frame this far under the loudest is silent. This is for noise suppression, which leaves no
background to compare with."""


class WhisperRecogniser:
    def __init__(
        self, engine: Engine, vocabulary: Vocabulary, versions: Mapping[str, str], memory: Memory
    ) -> None:
        self.memory = memory
        self._engine, self._vocabulary, self.versions = engine, vocabulary, versions
        self._bias = lru_cache(maxsize=1)(lambda terms: TermBias(map(vocabulary.tokens, terms)))

    def knows(self, language: str) -> bool:
        return self._vocabulary.knows(language)

    def hear(self, speech: Speech) -> "WhisperHearing":
        encoding = self._engine.encode(speech.samples, empty_frames(speech))
        return WhisperHearing(speech, speech, 0, encoding, self._vocabulary, self._bias)


@dataclass(frozen=True)
class WhisperHearing:
    speech: Speech
    window: Speech
    """The whole window that was encoded."""
    start: int
    """The frame of that window at which the speech starts."""
    encoding: Encoding
    vocabulary: Vocabulary
    bias: Callable[[tuple[str, ...]], TermBias]

    def part(self, start: int, end: int) -> "WhisperHearing":
        """The decoder starts at the part's timestamp, so nothing is encoded again."""
        return replace(self, speech=self.speech.part(start, end), start=self.start + start)

    def languages(self) -> dict[str, float]:
        """Each language's probability."""
        if self.vocabulary.english_only:
            return {"en": 1.0}
        return {token.strip("<|>"): share for token, share in self.encoding.languages().items()}

    def read(self, language: str, terms: tuple[str, ...] = ()) -> list[PlacedWord]:
        start = self.start
        spoken = self.window.voice.certain[: start + _last_word_start(self.speech) + 1]

        def drafts(*contexts: str) -> list[Draft]:
            openings = [self.vocabulary.opening(language, context, start) for context in contexts]
            return [
                d.since(start) for d in self.encoding.drafts(openings, spoken, self.bias(terms))
            ]

        def words_of(draft: Draft) -> Words:
            return spell(draft, self.vocabulary, language)

        context = HESITANT_CONTEXTS.get(language)
        plain, *second = drafts("", context) if context else drafts("")
        words = words_of(plain)
        if lacks_punctuation(words, language):
            (punctuated,) = second or drafts(punctuated_example(words))
            words = with_punctuation(words, words_of(punctuated), language)
        if second:
            words = merge(words, words_of(second[0]), language)
        return self._placed(words, plain.attention[-1])

    def _placed(self, words: Words, ending: Floats) -> list[PlacedWord]:
        """The words that were said in this speech, each with its frames."""
        start, frames = self.start, len(self.speech.voice.likely)
        audible = widened(_sounding(self.window), MARGIN_FRAMES)[start:]
        while True:
            places = place(words, ending, self.window.voice.likely[start:], audible)
            # A draft goes on to the end of its segment, which may lie after the part.
            inside = {
                word: replace(at, end=min(at.end, frames))
                for word, at in zip(words, places, strict=False)
                if at.start + at.end <= 2 * frames
            }
            if not (invented := ungrounded(inside)):
                return list(inside.values())
            # They took frames from the words beside them, so those are placed again.
            words = [word for word in words if word not in invented]


def empty_frames(speech: Speech) -> Mask:
    """The frames in which there is nothing to hear, which the encoder may skim."""
    empty = np.zeros(len(speech.voice.likely), bool)
    for start, end in runs(~_sounding(speech)):
        empty[start + MARGIN_FRAMES : max(end - MARGIN_FRAMES, 0)] = True
    return empty


def _last_word_start(speech: Speech) -> int:
    """The last frame at which a word can start. Text that starts later is a hallucination."""
    last = np.flatnonzero(_sounding(speech))[-WORD_FRAMES:]
    return int(last[0]) if len(last) else 0


def _sounding(speech: Speech) -> Mask:
    power = frame_power(speech.samples)
    smoothed = np.convolve(np.pad(power, 1, mode="edge"), np.ones(3) / 3, "valid")
    floor = max(_ABOVE_BACKGROUND * background_power(power), _INAUDIBLE * float(power.max()))
    return np.asarray((smoothed > floor) | speech.voice.likely | speech.voice.certain)
