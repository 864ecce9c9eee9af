"""Transcribing each passage of a recording in the language that it is spoken in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from vivavoce_common.contracts.errors import JobError
from vivavoce_common.contracts.results import Flag
from vivavoce_speech.asr.hallucinations import confidence
from vivavoce_speech.asr.interface import PlacedWord, Recogniser
from vivavoce_speech.asr.two_pass import TwoPassDecoder
from vivavoce_speech.asr.whisper.recogniser import WhisperRecogniser
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.language import language_id
from vivavoce_speech.language.language_id import SURE_OF_LANGUAGE, Opinion
from vivavoce_speech.models.pool import ModelPool, Untimed
from vivavoce_speech.runtime.cores import Cores

_FLUENT_CONFIDENCE = 0.8
"""Parakeet scores about 0.95 in a language that it knows, and about 0.5 in any other."""
_TELLING_FRAMES = 250
"""Under 5 s of speech says less about its language, since a few words in one language can pass for
fluent speech in another."""
_MISMATCH_SHARE = 1 / 3
"""If a smaller share of the speech is in the given language, the result is flagged as a mismatch.
"""


@dataclass(frozen=True)
class Reading:
    """A stretch in one language. The words' frames count from its start."""

    speech: Speech
    language: str
    words: list[PlacedWord]


@dataclass(frozen=True)
class _Expectation:
    """What earlier windows say of the language: the most spoken one, and the latest one."""

    usual: str
    last: str


@dataclass
class _Window:
    """A window with its transcripts, and the expectation under which they were made."""

    speech: Speech
    expected: _Expectation
    readings: list[Reading] = field(default_factory=list)
    confirmed_frames: int = 0
    """The frames of speech whose transcript is plainly in the usual language."""
    used: dict[str, Mapping[str, str]] = field(default_factory=dict)


class LanguageFollower:
    """Transcribes one recording window by window, and follows its changes of language."""

    def __init__(
        self, pool: ModelPool, language: str, terms: tuple[str, ...], untimed: Untimed
    ) -> None:
        """`language` is the one that was given or detected."""
        self._pool, self._terms, self._untimed = pool, terms, untimed
        self._first, self._expected = language, _Expectation(language, language)
        self._spoken = Counter[str]()
        """Frames of speech in each language."""
        self._confirmed = Counter[str]()
        """How many of those frames have a transcript that is plainly in that language."""
        self.used: dict[str, Mapping[str, str]] = {}
        """Each language that was read, with the versions of the libraries that read it."""
        self._failures: dict[str, JobError] = {}
        """For each language that was heard and could not be transcribed, the reason."""

    def follow(
        self, speeches: Iterable[Speech], cores: Cores
    ) -> Iterator[tuple[Speech, list[Reading]]]:
        """Each window in turn, with its readings.

        Windows are read side by side, as if the language will not change. Where it did, the window
        is read again, so the result is the same on any number of cores.
        """
        for early in cores.map(self._read, speeches):
            window = early if early.expected == self._expected else self._read(early.speech)
            last = window.expected.last
            for reading in window.readings:
                if reading.words or reading.language not in window.used:
                    self._spoken[reading.language] += int(reading.speech.voice.likely.sum())
                    last = reading.language
            self._confirmed[window.expected.usual] += window.confirmed_frames
            self.used |= window.used
            self._expected = _Expectation(self._usual(), last)
            yield window.speech, window.readings

    def main_language(self) -> str:
        """The language that was spoken most. Raises `JobError` if no model could transcribe it."""
        if self._spoken and (failure := self._failures.get(self._usual())):
            raise failure
        return self._usual()

    def confidence(self, detected: float) -> float:
        """The confidence in the main language.

        It is the probability with which the language was `detected`, or more if the transcript
        confirms it. If another language turned out to be the main one, it has passed a stricter
        test, and the confidence is its share of the speech.
        """
        language, total = self._usual(), max(self._spoken.total(), _TELLING_FRAMES)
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

    def _read(self, speech: Speech) -> _Window:
        window = _Window(speech, self._expected)
        usual, bounds = window.expected.usual, language_id.passages(speech.voice.likely)
        # Parakeet writes whichever language it hears, so its own draft shows the language, and most
        # of the check can be skipped. Whisper would silently translate into the language that it is
        # told, so there the check comes first.
        chooses = self._pool.chooses_language(usual)
        witness = self._recogniser(usual, window) if chooses else None
        whole = witness.hear(speech) if witness else None
        draft = TwoPassDecoder(usual, self._terms).draft(whole) if whole else []
        opinions = [self._opinion(window, start, end, draft) for start, end in bounds]
        for language, start, end in self._stretches(window, bounds, opinions):
            part, words = speech.part(start, end), []
            decoder = TwoPassDecoder(language, self._terms)
            if whole and language == usual and end - start == len(speech.voice.likely):
                words = decoder.complete(whole, draft)
            elif recogniser := self._recogniser(language, window):
                hearing = recogniser.hear(part)
                words = decoder.complete(hearing, decoder.draft(hearing))
            window.readings.append(Reading(part, language, words))
        return window

    def _opinion(self, window: _Window, start: int, end: int, draft: list[PlacedWord]) -> Opinion:
        speech, usual = window.speech, window.expected.usual
        passage = speech.part(start, end)
        spoken = int(passage.voice.likely.sum())
        words = [word for word in draft if start <= word.start < end]
        if (
            words
            and confidence(words) >= _FLUENT_CONFIDENCE
            and language_id.written_language(" ".join(word.text for word in words)) == usual
        ):
            window.confirmed_frames += spoken
            return Opinion({usual: 1.0})
        if not self._pool.checker.knows(usual):
            return Opinion({usual: 1.0})
        return language_id.listen(self._pool.checker, passage)

    def _stretches(
        self, window: _Window, bounds: list[tuple[int, int]], opinions: list[Opinion]
    ) -> Iterator[tuple[str, int, int]]:
        """Each run of passages in one language, with its frames."""
        usual, tested = window.expected.usual, []
        languages = language_id.likeliest_languages(opinions, usual, window.expected.last)
        for language, start, end in _joined(list(zip(languages, bounds, strict=True))):
            stretch = window.speech.part(start, end)
            holds = language == usual or self._is_spoken_in(language, stretch, window)
            tested.append((language if holds else usual, (start, end)))
        return _joined(tested)

    def _is_spoken_in(self, language: str, stretch: Speech, window: _Window) -> bool:
        """Test a change from the usual language to this one.

        The small model can take a few words for any language. So a short stretch also goes to the
        Whisper that would transcribe one of the two languages, which is far more often right.
        """
        usual = window.expected.usual
        if not language_id.reads_better(self._pool.checker, stretch, language, usual):
            return False
        if stretch.voice.likely.sum() >= _TELLING_FRAMES:
            return True
        on_whisper = (each for each in (usual, language) if not self._pool.chooses_language(each))
        for judge in (self._recogniser(each, window) for each in on_whisper):
            if isinstance(judge, WhisperRecogniser):
                opinion = language_id.listen(judge, stretch)
                return opinion.evidence(language) > opinion.evidence(usual)
        return True

    def _recogniser(self, language: str, window: _Window) -> Recogniser | None:
        """The language's model, or None if there is none.

        One sentence in such a language must not fail the whole answer.
        """
        if language in self._failures:
            return None
        try:
            recogniser = self._pool.get(language, self._untimed)
        except JobError as error:
            self._failures[language] = error
            return None
        window.used[language] = recogniser.versions
        return recogniser


def _joined(labelled: list[tuple[str, tuple[int, int]]]) -> Iterator[tuple[str, int, int]]:
    for language, group in groupby(labelled, lambda each: each[0]):
        bounds = [each[1] for each in group]
        yield language, bounds[0][0], bounds[-1][1]
