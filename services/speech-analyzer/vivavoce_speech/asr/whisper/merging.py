"""Merging Whisper's drafts of one sound.

The plain draft has no prompt, and gives the words. The hesitant draft follows a prompt full of
fillers, and adds the fillers, and any capitals and punctuation that the plain one lacks.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import dropwhile, groupby
from statistics import geometric_mean

from vivavoce_common.captions import UNSPACED_LANGUAGES
from vivavoce_common.fillers import bare, is_hesitation
from vivavoce_speech.asr.whisper.spelling import SpelledWord

Words = list[SpelledWord]

HESITANT_CONTEXTS = {
    "en": "Um, well, uh, I think so. Um, we did that. Uh, and then, um, it worked. Uh, yeah. Um...",
    "tr": "Eee, şey, ııı, bence öyle. Eee, onu yaptık. Iıı, sonra, eee, oldu. Iıı, evet. Eee...",
}
"""The hesitant draft's prompts. Whisper leaves fillers out unless the text before has some."""

_ADDED_CONFIDENCE = 0.5
"""Words that only the hesitant draft has, such as a filler, must be likelier than not."""
_ECHO_WORDS = 3
"""If this many words in a row are also in the prompt, they were copied from it and not heard."""
_UNPUNCTUATED_WORDS = 30
"""Few sentences run this long with no comma."""
_EXAMPLE_WORDS = 8


def merge(plain: Words, hesitant: Words, language: str) -> Words:
    """The plain draft's words with the hesitant draft's fillers.

    The context that makes Whisper write fillers also makes it misspell more, now and then skip a
    sentence, and repeat the context where it cannot follow the sound. So the hesitant draft may
    add words only where it agrees with the plain one, and never takes one away.

    It also writes fillers into the silence after the last word. Those are left out here, and a
    real one is found later by its sound.
    """
    hesitant = [*dropwhile(lambda word: is_hesitation(word.text, language), hesitant[::-1])][::-1]
    merged: Words = []
    twins: dict[SpelledWord, SpelledWord] = {}
    for is_same, ours, theirs in _compared(plain, hesitant, language):
        if is_same:
            twins.update(zip(ours, theirs, strict=True))
        merged += ours if is_same else _reconcile(ours, theirs, language)
    if not twins:
        return plain
    # Next to an added word, the draft that it came from has the right capital and comma.
    added = set(merged) - set(plain)
    return [
        twins.get(word, word) if added.intersection(merged[max(at - 1, 0) : at + 2]) else word
        for at, word in enumerate(merged)
    ]


def lacks_punctuation(words: Words, language: str) -> bool:
    """With no context, Whisper's large models sometimes write neither capitals nor punctuation."""
    lengths = [len(list(run)) for is_bare, run in groupby(words, _is_bare) if is_bare]
    is_long = bool(lengths) and max(lengths) >= min(_UNPUNCTUATED_WORDS, len(words))
    return is_long and language not in UNSPACED_LANGUAGES


def punctuated_example(words: Words) -> str:
    """A prompt made of the draft's own last words, with capitals, commas and full stops added."""
    texts = [word.text for word in words[-_EXAMPLE_WORDS:]]
    pairs = [" ".join(texts[at : at + 2]) for at in range(0, len(texts), 2)]
    return " ".join(
        f"{', '.join(pairs[at : at + 2]).capitalize()}." for at in range(0, len(pairs), 2)
    )


def with_punctuation(words: Words, other: Words, language: str) -> Words:
    """The same words, with the capitals and punctuation that they have in the other draft."""
    if all(map(_is_bare, other)):
        return words
    written: Words = []
    for is_same, ours, theirs in _compared(words, other, language):
        twins = theirs if is_same else ours
        written += [
            replace(word, text=twin.text) if _is_bare(word) else word
            for word, twin in zip(ours, twins, strict=True)
        ]
    return written


def _is_bare(word: SpelledWord) -> bool:
    return word.text[-1].isalnum()


def _compared(ours: Words, theirs: Words, language: str) -> Iterator[tuple[bool, Words, Words]]:
    """Align the two drafts, and yield each pair of stretches with whether their words are equal."""
    first, second = ([bare(word.text, language) for word in draft] for draft in (ours, theirs))
    changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    for change, our_start, our_end, start, end in changes:
        yield change == "equal", ours[our_start:our_end], theirs[start:end]


def _reconcile(ours: Words, theirs: Words, language: str) -> Words:
    """The words to keep for a stretch in which the plain and the hesitant draft differ."""
    fillers = [word for word in theirs if is_hesitation(word.text, language)]
    others = [word.confidence for word in theirs if word not in fillers]
    # If the hesitant draft has a filler in place of a word, it misheard or skipped that word.
    if _echoes(theirs, language) or len(others) < len(ours):
        return ours
    if not ours and others and geometric_mean(others) >= _ADDED_CONFIDENCE:
        return theirs
    if any(is_hesitation(word.text, language) for word in ours):
        return ours
    words = list(ours)
    for filler in fillers:
        if filler.confidence >= _ADDED_CONFIDENCE:
            words.insert(sum(word.frame <= filler.frame for word in words), filler)
    return words


def _echoes(words: Words, language: str) -> bool:
    context = [bare(text, language) for text in HESITANT_CONTEXTS[language].split()]
    texts = [bare(word.text, language) for word in words]
    return SequenceMatcher(None, context, texts).find_longest_match().size >= _ECHO_WORDS
