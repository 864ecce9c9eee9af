"""Whisper as a recogniser: a plain draft for the words, and a hesitant one for the fillers."""

from collections.abc import Mapping
from functools import lru_cache
from weakref import WeakKeyDictionary

from vivavoce_speech.recogniser import Speech
from vivavoce_speech.timing import PlacedWord
from vivavoce_speech.whisper.biasing import TermBias
from vivavoce_speech.whisper.engine import Draft, Encoding, Engine
from vivavoce_speech.whisper.merging import (
    HESITANT_CONTEXTS,
    Words,
    lacks_punctuation,
    merge,
    punctuated_example,
    with_punctuation,
)
from vivavoce_speech.whisper.silence import empty_frames
from vivavoce_speech.whisper.spelling import spell
from vivavoce_speech.whisper.timing import place
from vivavoce_speech.whisper.vocabulary import Vocabulary


class WhisperRecogniser:
    def __init__(self, engine: Engine, vocabulary: Vocabulary, versions: Mapping[str, str]) -> None:
        self._engine, self._vocabulary, self.versions = engine, vocabulary, versions
        # The encoding that told the language also gives the words. It goes when its window does.
        self._encodings = WeakKeyDictionary[Speech, Encoding]()
        self._bias = lru_cache(maxsize=1)(lambda terms: TermBias(map(vocabulary.tokens, terms)))

    def knows(self, language: str) -> bool:
        return self._vocabulary.knows(language)

    def languages(self, speech: Speech) -> dict[str, float]:
        """Each language's probability."""
        if self._vocabulary.english_only:
            return {"en": 1.0}
        self._encodings.clear()
        self._encodings[speech] = encoding = self._encode(speech)
        return {token.strip("<|>"): share for token, share in encoding.languages().items()}

    def read(self, speech: Speech, language: str, terms: tuple[str, ...] = ()) -> list[PlacedWord]:
        encoding = self._encodings.pop(speech, None) or self._encode(speech)

        def drafts(*contexts: str) -> list[Draft]:
            openings = [self._vocabulary.opening(language, context) for context in contexts]
            return encoding.drafts(openings, self._bias(terms))

        def words_of(draft: Draft) -> Words:
            return spell(draft, self._vocabulary, language)

        context = HESITANT_CONTEXTS.get(language)
        plain, *second = drafts("", context) if context else drafts("")
        words = words_of(plain)
        if lacks_punctuation(words, language):
            (punctuated,) = second or drafts(punctuated_example(words))
            words = with_punctuation(words, words_of(punctuated), language)
        if second:
            words = merge(words, words_of(second[0]), language)
        return place(words, plain.attention[-1], speech.voice.likely)

    def _encode(self, speech: Speech) -> Encoding:
        return self._engine.encode(speech.samples, empty_frames(speech))
