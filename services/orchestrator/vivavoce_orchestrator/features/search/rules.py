"""Which words match a query, and at what moment they were said."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from vivavoce_common.contracts.speech import Word
from vivavoce_orchestrator.infra.records import Record
from vivavoce_orchestrator.infra.refusals import InvalidError
from vivavoce_orchestrator.infra.text_folding import terms

MIN_STEM_LETTERS = 4
"""A term this long also finds the words that start with it, since Turkish piles on suffixes."""
MAX_TERMS = 16
MAX_TERM_LETTERS = 100
"""Longer ones are cut, to stay within an index's limit on a key."""
MAX_MOMENTS = 5
"""In one video, so that one talkative answer does not fill the page."""
SNIPPET_WORDS = 8
"""On either side of a match."""


class Transcript(Record):
    """The terms of one answer, under the id of its speech step.

    Its `version` is that of the interview from which it was made.
    """

    interview_id: str
    revision: int
    video_id: str
    created_at: datetime
    terms: tuple[str, ...]


class Moment(NamedTuple):
    start: float
    snippet: str


def index_terms(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term[:MAX_TERM_LETTERS] for term in terms(text)))


def query_terms(query: str) -> list[str]:
    wanted = [term[:MAX_TERM_LETTERS] for term in terms(query)]
    if len(wanted) > MAX_TERMS:
        raise InvalidError("invalid_request", f"q: give at most {MAX_TERMS} words.")
    return wanted


def is_stem(term: str) -> bool:
    return len(term) >= MIN_STEM_LETTERS


def moments(words: Sequence[Word], wanted: Sequence[str]) -> list[Moment]:
    """Where the terms were said in a row; failing that, where the rarest of them was said."""
    said = [(term, place) for place, word in enumerate(words) for term in terms(word.text)]
    found = [
        {
            at
            for at, (term, _) in enumerate(said)
            if term == each or (is_stem(each) and term.startswith(each))
        }
        for each in wanted
    ]
    if not found or not all(found):
        return []
    phrases = [at for at in found[0] if all(at + n in places for n, places in enumerate(found))]
    length = len(wanted) if phrases else 1
    rarest = min(found, key=len)
    starts = sorted(phrases or rarest)[:MAX_MOMENTS]
    return [_moment(words, said[at][1], said[at + length - 1][1]) for at in starts]


def _moment(words: Sequence[Word], first: int, last: int) -> Moment:
    around = words[max(first - SNIPPET_WORDS, 0) : last + SNIPPET_WORDS + 1]
    return Moment(words[first].start, " ".join(word.text.strip() for word in around))
