"""Removing hallucinations: text that a model wrote though nobody said it."""

import re
from statistics import geometric_mean

from vivavoce_common.folding import letters
from vivavoce_speech.asr.interface import PlacedWord, sentences
from vivavoce_speech.audio.vad import Voice
from vivavoce_speech.audio.windows import WORD_FRAMES

SURE_CONFIDENCE = 0.75
"""Clear speech scores about 0.9, and text over music or noise about 0.3."""
_REPEAT_SHARE = 1 / 3
"""A model is sure of any text that it copies. A person who repeats something takes about as long
again, so a repeat needs this share of the speech that its words had the first time. One word
varies too much to tell."""
_SIGN_OFFS = re.compile(
    r"altyaz[ıi]|abone ol|[iİ]zlediğiniz için|subtitle|untertitel|sous-titr|subtítulos|amara\.org"
    r"|for watching|subscribe|^thank you\W*$|^teşekkür(ler| ederim)\W*$|^you\W*$",
    re.IGNORECASE,
)
"""Stock phrases that Whisper learnt from the silent ends of subtitled videos. It writes them with
high confidence."""
_CREDITS = re.compile(
    r"altyaz[ıi](:? m\W*k\b|\W*$)|[iİ]zlediğiniz( için)?( teşekkür|\W*$)"
    r"|thank(s| you) for watching|subtitles by"
    r"|untertitel(ung)? (der|des|im auftrag|von)|sous-titr\w+ (par|réalisés)|subtítulos por",
    re.IGNORECASE,
)
_CREDIT_CONFIDENCE = 0.9
"""Whisper also writes the credits over a voice that it cannot make out. It then doubts the first
word, though it knows the rest by heart. The end of a part may cut a credit short."""


def without_hallucinations(words: list[PlacedWord], voice: Voice) -> list[PlacedWord]:
    """Keep the sentences of which either the voice detector or the model is sure."""
    kept: list[PlacedWord] = []
    for sentence in (words[each] for each in sentences(words)):
        heard = _certain_frames(sentence, voice) >= WORD_FRAMES
        is_invented = _is_copy(sentence, kept, voice) or _is_guessed_credit(sentence)
        if (heard or is_sure(sentence)) and not is_invented:
            kept += sentence
    return kept


def is_sure(words: list[PlacedWord]) -> bool:
    """Whether the model is confident enough of these words to keep them with no other evidence."""
    text = " ".join(word.text for word in words)
    return confidence(words) >= SURE_CONFIDENCE and not _SIGN_OFFS.search(text)


def confidence(words: list[PlacedWord]) -> float:
    return geometric_mean(word.confidence for word in words)


def _certain_frames(words: list[PlacedWord], voice: Voice) -> int:
    return sum(int(voice.certain[word.start : word.end].sum()) for word in words)


def _is_copy(sentence: list[PlacedWord], before: list[PlacedWord], voice: Voice) -> bool:
    """Whether the sentence repeats any run of the words before it, with too little speech."""
    texts, earlier = ([letters(word.text) for word in words] for words in (sentence, before))
    originals = [
        _certain_frames(before[at : at + len(texts)], voice)
        for at in range(len(earlier))
        if earlier[at : at + len(texts)] == texts
    ]
    needed = _REPEAT_SHARE * min(originals, default=0)
    return len(sentence) > 1 and _certain_frames(sentence, voice) < needed


def _is_guessed_credit(sentence: list[PlacedWord]) -> bool:
    is_credit = _CREDITS.match(" ".join(word.text for word in sentence))
    return bool(is_credit) and sentence[0].confidence < _CREDIT_CONFIDENCE
