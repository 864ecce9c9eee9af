"""Which runs of words resemble a term of the vocabulary."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from vivavoce_common.sentences import ends_sentence

_SPARE_WORDS = 2
"""A model may split a term into this many more words than it has, as in "Postgre S QL"."""
_FEWEST_SOUNDS = 4
"""A shorter term resembles too many words, so it must be spelt letter for letter."""
_SUFFIX = re.compile(r"(?<=\S)['’](?!.*['’])[^\W\d]+$")
"""As in "Docker's" and "İzmir'de"."""
_EDGES = re.compile(r"^[\"“(¿¡]+|[\"”’),.;:?!…]+$")
_SAME_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("ph", "f"),
        ("c(?=[eiy])|z", "s"),
        ("c(?!h)|q", "k"),
        ("x", "ks"),
        ("w", "v"),
        ("y|ee|ea", "i"),
        ("oo|ou", "u"),
        (r"(\D)\1+", r"\1"),
    )
]


@dataclass(frozen=True)
class Resemblance:
    """The words from `first` up to `after`, which may be the `term` with a `suffix`."""

    first: int
    after: int
    heard: str
    """The words, without the suffix and the punctuation around them."""
    term: str
    suffix: str
    likeness: float
    """From 0 to 1, which is for two spellings of the same sounds."""

    @property
    def is_exact(self) -> bool:
        """Whether the two differ only in case, accents, spaces and punctuation."""
        return letters(self.heard) == letters(self.term)


def letters(text: str) -> str:
    """In lower case, with no accents, spaces or punctuation. "C++" keeps what sets it apart."""
    spelt = re.sub(r"\s*&\s*", "and", text).replace("+", "plus").replace("#", "sharp")
    plain = unicodedata.normalize("NFKD", spelt.casefold().replace("ı", "i"))
    return "".join(filter(str.isalnum, plain))


def sounds(text: str) -> str:
    """The letters, with the usual spellings of one sound made the same."""
    spelt = letters(text)
    for spelling, sound in _SAME_SOUNDS:
        spelt = spelling.sub(sound, spelt)
    return spelt


def resemblances(words: Sequence[str], terms: tuple[str, ...], least: float) -> list[Resemblance]:
    """Each run of words with its likest term, where the likeness is at least `least`."""
    if not words or not terms:
        return []
    term_sounds, spelt = _indexed(terms)
    phrases = _phrases(words, max(len(term.split()) for term in terms) + _SPARE_WORDS)
    found = []
    for first, after, text, suffix in phrases:
        if term := spelt.get(letters(text)):
            found.append(Resemblance(first, after, text, term, suffix, 1.0))
        elif match := extractOne(sounds(text), term_sounds, scorer=ratio, score_cutoff=100 * least):
            _, score, at = match
            if after - first <= len(terms[at].split()) + _SPARE_WORDS:
                found.append(Resemblance(first, after, text, terms[at], suffix, score / 100))
    return found


@lru_cache(maxsize=1)
def _indexed(terms: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    """Each term's sounds, or none for a short one, and the terms by their letters."""
    long = [each if len(each) >= _FEWEST_SOUNDS else "\0" for each in map(sounds, terms)]
    return long, {letters(term): term for term in terms if letters(term)}


def _phrases(words: Sequence[str], longest: int) -> Iterator[tuple[int, int, str, str]]:
    """Each run inside a clause as its bounds, text and suffix. With a suffix it comes twice."""
    for first in range(len(words)):
        for after in range(first + 1, min(first + longest, len(words)) + 1):
            text = _EDGES.sub("", " ".join(words[first:after]))
            if suffix := _SUFFIX.search(text):
                yield first, after, text[: suffix.start()], suffix[0]
            yield first, after, text, ""
            following = words[after] if after < len(words) else ""
            if words[after - 1].endswith(",") or ends_sentence(words[after - 1], following):
                break
