"""Lay a speech result out as lines of words."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby

from vivavoce_common.contracts.speech import SpeechResult, TextSpan, Word
from vivavoce_common.review.results import lies_in

UNSURE_CONFIDENCE = 0.5
"""Below even odds, the reader should listen before trusting the word."""
WRITTEN_WITHOUT_SPACES = {"ja", "km", "lo", "my", "th", "yue", "zh"}


@dataclass(frozen=True)
class Line:
    words: list[TextSpan]
    language: str | None

    @property
    def separator(self) -> str:
        return "" if self.language in WRITTEN_WITHOUT_SPACES else " "


@dataclass(frozen=True)
class Transcript:
    lines: list[Line]
    unsure_starts: set[float]
    other_voice_starts: set[float]


def lay_out(speech: SpeechResult) -> Transcript:
    """One line for each segment. An analyzer that times no words gets whole segments instead."""
    breaks = [segment.start for segment in speech.segments]
    # Indexed by line number, where line 0 holds any words before the first segment.
    languages = [speech.language, *(each.language or speech.language for each in speech.segments)]

    def line_number(word: Word) -> int:
        return bisect_right(breaks, (word.start + word.end) / 2)

    timed = [Line(list(words), languages[n]) for n, words in groupby(speech.words, line_number)]
    whole = [Line([segment], languages[n]) for n, segment in enumerate(speech.segments, 1)]
    untimed = [Line([TextSpan(text=speech.text, start=0, end=0)], speech.language)]
    return Transcript(
        lines=timed or whole or (untimed if speech.text else []),
        unsure_starts={word.start for word in speech.words if word.confidence < UNSURE_CONFIDENCE},
        other_voice_starts={w.start for w in speech.words if lies_in(w, speech.other_voices)},
    )
