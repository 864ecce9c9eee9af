"""Whisper as a recogniser: a plain draft for the words, and a hesitant one for the fillers."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from vivavoce_speech.recogniser import Speech
from vivavoce_speech.timing import PlacedWord
from vivavoce_speech.whisper.engine import Encoding, Engine
from vivavoce_speech.whisper.spelling import merge, spell
from vivavoce_speech.whisper.timing import place
from vivavoce_speech.whisper.vocabulary import Vocabulary

HESITANT_CONTEXTS = {
    "en": "Um, well, uh, I think so. Um, we did that. Uh, and then, um, it worked. Uh, yeah. Um...",
    "tr": "Eee, şey, ııı, bence öyle. Eee, onu yaptık. Iıı, sonra, eee, oldu. Iıı, evet. Eee...",
}
"""Whisper tidies fillers away, unless the text before seems to have kept them."""


class WhisperRecogniser:
    def __init__(self, engine: Engine, vocabulary: Vocabulary, versions: Mapping[str, str]) -> None:
        self._engine, self._vocabulary, self.versions = engine, vocabulary, versions
        # The encoding that told the language also gives the words. It goes when its window does.
        self._encodings = WeakKeyDictionary[Speech, Encoding]()

    def knows(self, language: str) -> bool:
        return self._vocabulary.knows(language)

    def languages(self, speech: Speech) -> dict[str, float]:
        """Each language's probability."""
        if self._vocabulary.english_only:
            return {"en": 1.0}
        self._encodings.clear()
        self._encodings[speech] = encoding = self._engine.encode(speech.samples)
        return {token.strip("<|>"): share for token, share in encoding.languages().items()}

    def read(self, speech: Speech, language: str, terms: tuple[str, ...] = ()) -> list[PlacedWord]:
        encoding = self._encodings.pop(speech, None) or self._engine.encode(speech.samples)
        contexts = ["", HESITANT_CONTEXTS[language]] if language in HESITANT_CONTEXTS else [""]
        openings = [self._vocabulary.opening(language, context) for context in contexts]
        drafts = encoding.drafts(openings)
        plain, *hesitant = (spell(draft, self._vocabulary, language) for draft in drafts)
        words = merge(plain, hesitant[0], language) if hesitant else plain
        return place(words, drafts[0].attention[-1], speech.voice.likely)
