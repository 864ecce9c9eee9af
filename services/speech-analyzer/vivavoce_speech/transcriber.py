"""The words in a window: all that were said, and none that were not."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vivavoce_speech.inventions import without_inventions
from vivavoce_speech.masks import runs
from vivavoce_speech.recogniser import Recogniser, Speech
from vivavoce_speech.timing import PlacedWord
from vivavoce_speech.voice import Voice

_MISSED_FRAMES = 40
"""This much certain speech with no word on it, 0.8 s, is more than the slack in word times."""
_SECOND_HEARINGS = 2
"""How deep a missed stretch, and what that misses in turn, is heard on its own."""
_CUT_REACH_FRAMES = 100
"""Two seconds, which is as far as a misplaced word or two reach."""


def transcribe(
    recogniser: Recogniser,
    speech: Speech,
    language: str,
    terms: tuple[str, ...] = (),
    hearings: int = _SECOND_HEARINGS,
) -> list[PlacedWord]:
    words = without_inventions(recogniser.read(speech, language, terms), speech.voice)
    missed = _missed(words, speech.voice)
    if not missed or not hearings:
        return words
    again = []
    for start, end in pairwise([0, *_cuts(missed, speech.voice), len(speech.voice.likely)]):
        found = transcribe(recogniser, speech.part(start, end), language, terms, hearings - 1)
        again += [replace(w, start=w.start + start, end=w.end + start) for w in found]
    return max(words, again, key=lambda heard: sum(word.confidence for word in heard))


def _missed(words: list[PlacedWord], voice: Voice) -> list[tuple[int, int]]:
    """The stretches with no word in which somebody speaks."""
    free = np.ones(len(voice.certain), bool)
    for word in words:
        free[word.start : word.end] = False
    return [gap for gap in runs(free) if voice.certain[slice(*gap)].sum() >= _MISSED_FRAMES]


def _cuts(missed: list[tuple[int, int]], voice: Voice) -> list[int]:
    """Where to cut so that the longest missed stretch is heard on its own.

    The words around it are often misplaced, so each cut goes to the longest silence near its edge.
    """
    spoken = np.flatnonzero(voice.likely | voice.certain)
    silences = [gap for gap in runs(~voice.likely) if spoken[0] < gap[0] and gap[1] < spoken[-1]]
    start, end = max(missed, key=lambda gap: gap[1] - gap[0])
    edges = [edge for edge in (start, end) if spoken[0] < edge < spoken[-1]]
    cuts = set()
    for edge in edges or [int(np.median(spoken))]:
        near = [(a, b) for a, b in silences if a - _CUT_REACH_FRAMES < edge < b + _CUT_REACH_FRAMES]
        cuts.add(sum(max(near, key=lambda gap: gap[1] - gap[0], default=(edge, edge))) // 2)
    return sorted(cuts)
