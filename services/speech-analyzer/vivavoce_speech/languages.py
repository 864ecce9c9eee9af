"""Transcribing each passage of a recording in the language that it is spoken in."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from vivavoce_common.contracts.errors import JobError
from vivavoce_common.contracts.results import Flag
from vivavoce_speech import identification
from vivavoce_speech.identification import SURE_OF_LANGUAGE, Opinion
from vivavoce_speech.inventions import confidence
from vivavoce_speech.passages import passages
from vivavoce_speech.recogniser import Speech
from vivavoce_speech.recognisers import Recognisers, Untimed
from vivavoce_speech.timing import PlacedWord, uncovered
from vivavoce_speech.transcriber import Transcriber

_FLUENT_CONFIDENCE = 0.8
"""Parakeet scores about 0.95 in a language that it knows, and about 0.5 in any other."""
_UNREAD_SHARE = 0.25
"""With more of a passage left without words, the rest may be in another language."""
_MISMATCH_SHARE = 1 / 3
"""With less of the speech than this, the given language is plainly not the answer's."""


@dataclass(frozen=True)
class Reading:
    """A stretch in one language. The words' frames count from its start."""

    speech: Speech
    language: str
    words: list[PlacedWord]


class LanguageFollower:
    """Follows one recording from window to window."""

    def __init__(
        self, recognisers: Recognisers, language: str, terms: tuple[str, ...], untimed: Untimed
    ) -> None:
        """`language` is the one that was given or detected."""
        self._recognisers, self._terms, self._untimed = recognisers, terms, untimed
        self._first = self._last = language
        self._spoken = Counter[str]()
        """Frames of speech in each language."""
        self._confirmed = Counter[str]()
        """Those of them whose transcript is plainly in that language."""
        self.used: dict[str, Mapping[str, str]] = {}
        """Each language that was read, with the versions of the libraries that read it."""
        self._failures: dict[str, JobError] = {}
        """Why a language that turned up has no transcript."""

    def read(self, speech: Speech) -> Iterator[Reading]:
        usual = self._usual()
        bounds = passages(speech.voice.likely)
        # A model that chooses the language is its own witness, which spares most of the check.
        # Any other would translate without a sign, so the check comes first.
        chooses = self._recognisers.chooses_language(usual)
        witness = self._transcriber(usual) if chooses else None
        draft = witness.draft(speech) if witness else []
        opinions = [self._opinion(speech, start, end, draft, usual) for start, end in bounds]
        for language, start, end in self._stretches(speech, bounds, opinions, usual):
            part, words = speech.part(start, end), []
            if transcriber := self._transcriber(language):
                is_read = transcriber == witness and end - start == len(speech.voice.likely)
                words = transcriber.complete(part, draft if is_read else transcriber.draft(part))
            if words or not transcriber:
                self._spoken[language] += int(part.voice.likely.sum())
                self._last = language
            yield Reading(part, language, words)

    def main_language(self) -> str:
        """What was mostly spoken. Raises `JobError` if no model could read it."""
        if self._spoken and (failure := self._failures.get(self._usual())):
            raise failure
        return self._usual()

    def confidence(self, detected: float) -> float:
        """The probability with which the language was `detected`, or more if the words bear it out.

        Where another language took over, that passed a stricter test, and this is its share.
        """
        language, total = self._usual(), self._spoken.total()
        if language != self._first:
            return round(self._spoken[language] / total, 2)
        return round(max(detected, min(self._confirmed[language] / total, 1)), 2)

    def flags(self, given: str | None, confidence: float | None) -> list[Flag]:
        is_mixed = len(self._spoken) > 1
        is_rare = self._spoken[self._first] < _MISMATCH_SHARE * self._spoken.total()
        is_unsure = confidence is not None and confidence < SURE_OF_LANGUAGE
        raised: dict[Flag, bool] = {
            "mixed_languages": is_mixed,
            "language_mismatch": bool(given) and is_rare and self._usual() != given,
            "uncertain_language": is_unsure and not is_mixed,
        }
        return [flag for flag, is_raised in raised.items() if is_raised]

    def _usual(self) -> str:
        return max(self._spoken, key=self._spoken.__getitem__, default=self._first)

    def _opinion(
        self, speech: Speech, start: int, end: int, draft: list[PlacedWord], usual: str
    ) -> Opinion:
        passage = speech.part(start, end)
        spoken = int(passage.voice.likely.sum())
        words = [word for word in draft if start <= word.start < end]
        unread = passage.voice.likely & uncovered(draft, end)[start:]
        if (
            words
            and confidence(words) >= _FLUENT_CONFIDENCE
            and unread.sum() <= _UNREAD_SHARE * spoken
            and identification.written_language(" ".join(word.text for word in words)) == usual
        ):
            self._confirmed[usual] += spoken
            return Opinion({usual: 1.0})
        if not self._recognisers.checker.knows(usual):
            return Opinion({usual: 1.0})
        return identification.listen(self._recognisers.checker, passage)

    def _stretches(
        self, speech: Speech, bounds: list[tuple[int, int]], opinions: list[Opinion], usual: str
    ) -> Iterator[tuple[str, int, int]]:
        """Each run of passages in one language, with its frames."""
        checker, tested = self._recognisers.checker, []
        languages = identification.likeliest_languages(opinions, usual, self._last)
        for language, start, end in _joined(list(zip(languages, bounds, strict=True))):
            holds = language == usual or identification.reads_better(
                checker, speech.part(start, end), language, usual
            )
            tested.append((language if holds else usual, (start, end)))
        return _joined(tested)

    def _transcriber(self, language: str) -> Transcriber | None:
        """None if no model can read it, since one such sentence must not cost the whole answer."""
        if language in self._failures:
            return None
        try:
            recogniser = self._recognisers.get(language, self._untimed)
        except JobError as error:
            self._failures[language] = error
            return None
        self.used[language] = recogniser.versions
        return Transcriber(recogniser, language, self._terms)


def _joined(labelled: list[tuple[str, tuple[int, int]]]) -> Iterator[tuple[str, int, int]]:
    for language, group in groupby(labelled, lambda each: each[0]):
        bounds = [each[1] for each in group]
        yield language, bounds[0][0], bounds[-1][1]
