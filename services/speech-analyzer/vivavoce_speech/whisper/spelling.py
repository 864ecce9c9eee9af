"""From drafts of tokens to one list of words, with the fillers kept."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher
from statistics import geometric_mean

import numpy as np

from vivavoce_common.captions import UNSPACED_LANGUAGES
from vivavoce_speech.fillers import bare, is_hesitation
from vivavoce_speech.whisper.engine import Draft, Floats
from vivavoce_speech.whisper.vocabulary import Vocabulary

_ADDED_CONFIDENCE = 0.5
"""Words that only the hesitant draft has, such as a false start, must be likelier than not."""


@dataclass(eq=False)
class SpelledWord:
    """A word with its punctuation, and what the decoder did as it wrote each token."""

    text: str = ""
    probabilities: list[float] = field(default_factory=list)
    attention: list[Floats] = field(default_factory=list)
    spoken: list[int] = field(default_factory=list)
    """Which of its tokens are not punctuation."""

    @property
    def confidence(self) -> float:
        return geometric_mean(self.probabilities[index] for index in self.spoken)

    @property
    def frame(self) -> int:
        """Roughly when it was said."""
        return int(np.sum([self.attention[index] for index in self.spoken], axis=(0, 1)).argmax())


def spell(draft: Draft, vocabulary: Vocabulary, language: str) -> list[SpelledWord]:
    words = [SpelledWord()]
    for text, indexes in vocabulary.pieces(draft.tokens):
        is_spoken = any(character.isalnum() for character in text)
        stands_alone = language in UNSPACED_LANGUAGES and is_spoken and not text.isascii()
        if words[-1].spoken and (text.startswith(" ") or stands_alone):
            words.append(SpelledWord())
        word = words[-1]
        word.text = (word.text + text).lstrip()
        for index in indexes:
            if is_spoken:
                word.spoken.append(len(word.probabilities))
            word.probabilities.append(draft.probabilities[index])
            word.attention.append(draft.attention[index])
    return [word for word in words if word.spoken]


def merge(
    plain: list[SpelledWord], hesitant: list[SpelledWord], language: str
) -> list[SpelledWord]:
    """The plain draft's words with the hesitant draft's fillers.

    The context that makes Whisper write fillers also makes it misspell more, and now and then
    skip a sentence, so the hesitant draft may add words and never takes one away.
    """
    plain_texts, texts = (
        [bare(word.text, language) for word in draft] for draft in (plain, hesitant)
    )
    changes = SequenceMatcher(None, plain_texts, texts, autojunk=False).get_opcodes()
    merged: list[SpelledWord] = []
    twins: dict[SpelledWord, SpelledWord] = {}
    for change, plain_start, plain_end, start, end in changes:
        ours, theirs = plain[plain_start:plain_end], hesitant[start:end]
        if change == "equal":
            merged += ours
            twins.update(zip(ours, theirs, strict=True))
        else:
            merged += _reconcile(ours, theirs, language)
    # Next to an added word, the draft that it came from has the right capital and comma.
    added = set(merged) - set(plain)
    return [
        twins.get(word, word) if added.intersection(merged[max(at - 1, 0) : at + 2]) else word
        for at, word in enumerate(merged)
    ]


def _reconcile(
    ours: list[SpelledWord], theirs: list[SpelledWord], language: str
) -> list[SpelledWord]:
    fillers = [word for word in theirs if is_hesitation(word.text, language)]
    others = [word.confidence for word in theirs if word not in fillers]
    if not ours and others and geometric_mean(others) >= _ADDED_CONFIDENCE:
        return theirs
    if any(is_hesitation(word.text, language) for word in ours):
        return ours
    words = list(ours)
    for filler in fillers:
        words.insert(sum(word.frame <= filler.frame for word in words), filler)
    return words
