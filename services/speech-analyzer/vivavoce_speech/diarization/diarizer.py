"""Deciding which stretches to mark as another voice.

A false mark reads as an accusation, and the model often splits one speaker in two. So each stretch
that the first pass suspects is compared with the main voice several more times. Nothing is marked
in a recording unless some part of it surely has another voice.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

import numpy as np

from vivavoce_common.contracts.results import Span
from vivavoce_speech.audio.masks import covered, runs, widened
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.windows import PAUSE_SECONDS
from vivavoce_speech.diarization.segmentation import LIKELY, STEP_SECONDS, Segmenter, steps
from vivavoce_speech.diarization.speakers import MainSpeaker
from vivavoce_speech.diarization.turns import (
    WINDOW_STEPS,
    FirstPass,
    Spool,
    Turn,
    first_pass,
)
from vivavoce_speech.runtime.cores import Cores

_SURE, _SURE_STEPS = 0.6, steps(1.5)
"""A second voice is sure if the comparisons of a stretch this long average this score. A lone
speaker's cough, laugh or odd phrase is shorter, or differs in only some of the comparisons."""
_SURE_OVERLAP, _NEAR_STEPS = 0.25 * steps(1), steps(30)
"""It is also sure if, within 30 s, overlaps add up to as much as one second with a probability of
0.25 above even. A lone speaker in a reverberant room reaches a quarter of that."""
_SLACK_DECIBELS = 6
"""Once someone else is surely there, a voice's colour is evidence too, up to this much in each
band. With no limit, an odd phrase of the main speaker's own would be marked."""
_LONGEST_PAUSE_STEPS = steps(1.5)
"""Marks are joined across a silence up to this long."""


@contextmanager
def diarizing(segmenter: Segmenter, cores: Cores) -> Iterator["Diarizer"]:
    """A diarizer for one recording. Its temporary file has no name, and is gone after the block."""
    with tempfile.TemporaryFile() as file:
        yield Diarizer(Spool(file), segmenter, cores)


class Diarizer:
    def __init__(self, spool: Spool, segmenter: Segmenter, cores: Cores) -> None:
        self._spool, self._segmenter, self._cores = spool, segmenter, cores
        self._first: Future[FirstPass] | None = None

    def overhear(self, speeches: Iterable[Speech]) -> Iterator[Speech]:
        """Store each window and pass it on.

        Windows are passed on one late, so that the first pass can start while the last is
        transcribed.
        """
        held: list[Speech] = []
        for speech in speeches:
            self._spool.write(speech.start, speech.samples)
            yield from held
            held = [speech]
        self._first = self._cores.start(partial(first_pass, self._spool, self._segmenter))
        yield from held

    def other_voices(self, words: Sequence[Span], spoiled: Sequence[Span] = ()) -> list[Span]:
        """Where someone else says some of the `words`, or talks over them.

        The `spoiled` stretches are ignored. So is sound with no words, since music, a murmur or a
        laugh can pass for a voice.
        """
        assert self._first
        heard, length = self._cores.result(self._first), self._spool.length
        said = covered(words, length, STEP_SECONDS)
        if not said.any():
            return []
        wanted = widened(said, steps(PAUSE_SECONDS)) & ~covered(spoiled, length, STEP_SECONDS)
        return _other_voices(self._spool, self._segmenter, *heard.within(wanted))


def _other_voices(
    spool: Spool, segmenter: Segmenter, turns: list[Turn], overlaps: list[tuple[int, int]]
) -> list[Span]:
    main = MainSpeaker(turns, spool, segmenter)

    overlapping = np.zeros(spool.length)
    for start, end in overlaps:
        overlapping[start:end] = _overlap(spool, segmenter, start, end)

    # People talk over each other for a word or two at a time, so overlaps near each other add up.
    total = np.pad(np.maximum(overlapping - LIKELY, 0), (_NEAR_STEPS, 0)).cumsum()
    is_talked_over = (total[_NEAR_STEPS:] - total[:-_NEAR_STEPS] >= _SURE_OVERLAP).any()
    long_turns = (turn for turn in main.suspects if len(turn.alone) >= _SURE_STEPS)
    if not is_talked_over and not any(main.differs(turn, _SURE) for turn in long_turns):
        return []
    marked, spoken = overlapping >= LIKELY, np.zeros(spool.length, bool)
    for turn in main.suspects:
        marked[turn.alone] |= main.differs(turn, LIKELY, _SLACK_DECIBELS)
    for turn in turns:
        spoken[turn.alone] = True
    for start, end in runs(~marked):
        inside = start > 0 and end < len(marked) and end - start <= _LONGEST_PAUSE_STEPS
        marked[start:end] = inside and not spoken[start:end].any()
    edges = np.round(np.array(runs(marked)) * STEP_SECONDS, 2)
    return [Span(start=start, end=end) for start, end in edges]


def _overlap(spool: Spool, segmenter: Segmenter, start: int, end: int) -> float:
    """The probability that two people talk at once in a stretch, from a window centred on it."""
    first = max(start - max(WINDOW_STEPS - (end - start), 0) // 2, 0)
    sound = spool.read(first, min(first + WINDOW_STEPS, spool.length))
    return float(segmenter.activity(sound).overlap[start - first : end - first].mean())
