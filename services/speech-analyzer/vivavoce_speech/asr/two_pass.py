"""Transcribing a window in two passes: a draft, and then the speech that the draft skipped."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from vivavoce_speech.asr.hallucinations import is_sure, without_hallucinations
from vivavoce_speech.asr.interface import Hearing, PlacedWord, uncovered
from vivavoce_speech.audio.masks import runs
from vivavoce_speech.audio.vad import Voice
from vivavoce_speech.audio.windows import FEW_WORDS_FRAMES, MARGIN_FRAMES

_MISSED_EDGE_FRAMES = 20
"""Speech counts as skipped if a few words of it got no text. Before the first word or after the
last, 0.4 s is enough, because models tend to skip a sentence that is cut off."""
_MOST_RETRIES = 2
"""A skipped stretch is transcribed on its own, and so is what that attempt skips, to this depth."""
_CUT_REACH_FRAMES = 100
"""How far from a skipped stretch a cut may be made. Misplaced words are off by up to two seconds.
"""


@dataclass(frozen=True)
class TwoPassDecoder:
    """Transcribes speech in one language."""

    language: str
    terms: tuple[str, ...] = ()

    def draft(self, hearing: Hearing) -> list[PlacedWord]:
        return without_hallucinations(hearing.read(self.language, self.terms), hearing.speech.voice)

    def complete(
        self, hearing: Hearing, draft: list[PlacedWord], retries: int = _MOST_RETRIES
    ) -> list[PlacedWord]:
        """The draft, with the words of any speech that it skipped."""
        speech, words = hearing.speech, self._in_parts(hearing, draft, retries)
        # A model guesses at so short a sound, so the words count only if it is sure of them.
        for start, end in missed_stretches(words, speech.voice):
            if speech.voice.certain[start:end].sum() < FEW_WORDS_FRAMES:
                start = max([start - MARGIN_FRAMES, 0, *(w.end for w in words if w.end <= start)])
                found = self.draft(hearing.part(start, end))
                if found and is_sure(found):
                    words = sorted([*words, *_moved(found, start)], key=lambda word: word.start)
        return words

    def _in_parts(
        self, hearing: Hearing, draft: list[PlacedWord], retries: int
    ) -> list[PlacedWord]:
        """If the draft skipped a long stretch, try the window in parts, and keep the better."""
        speech = hearing.speech
        missed = missed_stretches(draft, speech.voice, FEW_WORDS_FRAMES)
        if not missed or not retries:
            return draft
        again = []
        for start, end in pairwise([0, *_cuts(missed, speech.voice), len(speech.voice.likely)]):
            part = hearing.part(start, end)
            again += _moved(self._in_parts(part, self.draft(part), retries - 1), start)
        return max(draft, again, key=lambda heard: sum(word.confidence for word in heard))


def missed_stretches(
    words: list[PlacedWord], voice: Voice, at_edge: int = _MISSED_EDGE_FRAMES
) -> list[tuple[int, int]]:
    """The stretches that have speech but no words, each trimmed to the speech in it."""
    found = []
    for start, end in runs(uncovered(words, len(voice.certain))):
        spoken = start + np.flatnonzero(voice.certain[start:end])
        is_edge = bool(words) and (start == 0 or end == len(voice.certain))
        if len(spoken) >= (at_edge if is_edge else FEW_WORDS_FRAMES):
            found.append((int(spoken[0]), int(spoken[-1]) + 1))
    return found


def _moved(words: list[PlacedWord], frames: int) -> list[PlacedWord]:
    return [replace(word, start=word.start + frames, end=word.end + frames) for word in words]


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
