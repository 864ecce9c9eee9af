"""Placing Parakeet's words on the speech that they came from.

The transducer writes a token up to a few tenths of a second early or late. So the voice decides
where a phrase starts and ends, and inside it the words' lengths even out the tokens' times.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from vivavoce_speech.masks import Mask, bridged, runs, widened
from vivavoce_speech.parakeet.spelling import CLOSING_MARKS
from vivavoce_speech.timing import LONGEST_STOP_FRAMES, PlacedWord

_LAG_FRAMES = 2
"""On average, a word's first token comes this long after the word has started."""
_ONSET_FRAMES, _TAIL_FRAMES = 12, 30
"""The voice that a word may have before its tokens and after them. More is no part of it."""
_LAST_WORD_FRAMES = 12
"""A word before a pause is drawn out, so a token nearer to the pause opens the next phrase."""
_DIGIT_LETTERS = 4
"""A word lasts in proportion to its letters, and a digit is a whole word."""
_PACE_WORDS = 3
"""The local pace is taken from this many words on each side."""
_LENGTH_WEIGHT = 0.5
"""How much a word's expected length counts, where its token's time counts 1."""
_CARRIED_SHARE = 0.5
"""Where the token at an end of a phrase is early or late, the next is so by this share."""


def place(drafted: list[PlacedWord], voiced: Mask) -> list[PlacedWord]:
    """The words, which come with their tokens' frames, with the frames on which they were said."""
    if not drafted:
        return []
    speech = bridged(voiced, LONGEST_STOP_FRAMES)
    near = widened(speech, LONGEST_STOP_FRAMES)
    for word in drafted:
        # The voice detector misses words in noise.
        if not near[word.start : word.end].any():
            speech[word.start : word.end] = True
    phrases = runs(speech)

    def phrase_of(word: PlacedWord) -> tuple[int, int]:
        """The one that it overlaps most, or else the nearest."""
        at = int(np.argmax([min(word.end, end) - max(word.start, start) for start, end in phrases]))
        start, end = phrases[at]
        is_last = word.text.endswith(CLOSING_MARKS) or word.start <= start or at + 1 == len(phrases)
        return phrases[at + 1 if end - word.start < _LAST_WORD_FRAMES and not is_last else at]

    placed: list[PlacedWord] = []
    for (start, end), words in groupby(drafted, phrase_of):
        for run in _unbroken(list(words)):
            free = placed[-1].end if placed else 0
            first = start if run[0].start - start <= _ONSET_FRAMES else run[0].start - _LAG_FRAMES
            last = end if end - run[-1].end <= _TAIL_FRAMES else run[-1].end
            first = min(max(first, free), len(speech) - 1)
            edges = _edges(run, first, min(max(last, first + len(run)), len(speech)))
            spans = zip(run, pairwise(edges), strict=True)
            placed += [replace(word, start=a, end=b) for word, (a, b) in spans]
    return placed


def _unbroken(words: list[PlacedWord]) -> Iterator[list[PlacedWord]]:
    """A phrase's words, split where the voice goes on without any, as it does in a filler."""
    cuts = [at for at, (a, b) in enumerate(pairwise(words), 1) if b.start - a.end > _TAIL_FRAMES]
    return (words[a:b] for a, b in pairwise([0, *cuts, len(words)]))


def _edges(words: list[PlacedWord], start: int, end: int) -> list[int]:
    """The frames that divide the words from `start` to `end`, as fit best by least squares."""
    written = np.array([word.start - _LAG_FRAMES for word in words] + [words[-1].end], float)
    order = np.arange(len(written))
    carried = _CARRIED_SHARE**order
    written += (start - written[0]) * carried + (end - written[-1]) * carried[::-1]
    written[0], written[-1] = start, end
    letters = np.array([_letters(word.text) for word in words])
    around = np.abs(np.subtract.outer(*2 * [np.arange(len(words))])) <= _PACE_WORDS
    expected = letters * (around @ np.diff(written)) / (around @ letters)
    inner = np.diff(np.eye(len(written)), axis=0)[:, 1:-1]
    matrix = np.eye(len(words) - 1) + _LENGTH_WEIGHT * inner.T @ inner
    written[1:-1] += np.linalg.solve(
        matrix, _LENGTH_WEIGHT * inner.T @ (expected - np.diff(written))
    )
    # Each word keeps at least one frame, as far as there is room.
    slack = np.clip(np.rint(written) - order, start, max(end - len(words), start))
    return [min(int(edge), end) for edge in np.maximum.accumulate(slack) + order]


def _letters(text: str) -> int:
    letters, digits = (sum(map(kind, text)) for kind in (str.isalpha, str.isdigit))
    return letters + _DIGIT_LETTERS * digits
