"""From a recording to `results.speech`."""

import time
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain, islice

from swift_f0 import SwiftF0

from vivavoce_common.analyzer.interface import Analyzer, Step
from vivavoce_common.contracts.errors import JobError
from vivavoce_common.contracts.results import Provenance
from vivavoce_common.contracts.speech import SpeechResult, Word
from vivavoce_common.media.audio import Samples, read_audio
from vivavoce_common.media.container import Recording, open_recording
from vivavoce_common.settings import load
from vivavoce_speech import models, pace
from vivavoce_speech.fillers import FILLER_LANGUAGES, find_fillers, is_hesitation
from vivavoce_speech.gain import evened, levelled
from vivavoce_speech.levels import LevelMeter
from vivavoce_speech.pitch import PitchMeter
from vivavoce_speech.recogniser import Speech
from vivavoce_speech.segments import find_segments, join
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.timing import PlacedWord
from vivavoce_speech.transcriber import transcribe
from vivavoce_speech.voice import VoiceDetector
from vivavoce_speech.whisper.loading import load_whisper
from vivavoce_speech.windows import windows

_SURE_OF_LANGUAGE = 0.7
"""Under this probability, detection listens on, and in the end is flagged."""
_DETECTION_WINDOWS = 3


class SpeechAnalyzer(Analyzer):
    name = "speech"

    def setup(self) -> None:
        self._settings = settings = load(SpeechSettings)
        self._recogniser = load_whisper(settings.speech_model, settings)
        self._voice = VoiceDetector(models.voice_model())
        self._pitch_model = SwiftF0(threads=1, spin=False)
        self._versions = {"vivavoce": version("vivavoce"), **self._recogniser.versions}
        self._models = {
            "transcript": settings.speech_model,
            "voice": f"{models.VOICE_WHEEL.package} {models.VOICE_WHEEL.release}",
            "pitch": f"swift-f0 {version('swift-f0')}",
        }

    def analyze(self, step: Step) -> SpeechResult:
        started = time.process_time()
        language = step.options.get("language")
        if language and not self._recogniser.knows(language):
            model = self._settings.speech_model
            raise JobError(
                "unsupported_language",
                f"The model {model} does not know the language {language!r}. "
                "Give another, or none to have it detected.",
            )
        with open_recording(step.video) as recording:
            result = self._measure(recording, language, step)
        result.duration_seconds = round(recording.duration, 2)
        if recording.truncated:
            result.flags.append("truncated")
        result.provenance = Provenance(
            models=self._models,
            versions=self._versions,
            options={
                "language": language,
                "device": self._settings.device,
                "fillers": result.language in FILLER_LANGUAGES,
            },
            cpu_seconds=round(time.process_time() - started, 2),
        )
        return result

    def _measure(self, recording: Recording, language: str | None, step: Step) -> SpeechResult:
        if not recording.audio:
            return SpeechResult(measurable=False, reason="no_audio")
        levels, pitch = LevelMeter(), PitchMeter(self._pitch_model)
        speeches = self._speeches(read_audio(recording, recording.audio), levels)
        confidence = None
        if not language:
            language, confidence, heard = self._detect_language(speeches)
            speeches = chain(heard, speeches)

        terms = tuple(step.options.get("vocabulary") or ())
        words: list[Word] = []
        for speech in speeches:
            placed = transcribe(self._recogniser, speech, language, terms)
            # A cough or a creak, with no words around it, is easily written as an "um".
            if not all(is_hesitation(word.text, language) for word in placed):
                words += [_timed(word, speech, recording.duration) for word in placed]
                pitch.add(
                    speech.samples.reshape(len(speech.voice.likely), -1)[
                        speech.voice.likely
                    ].ravel()
                )
            step.progress(recording.share(speech.seconds(len(speech.voice.likely))))
        if not words:
            return SpeechResult(measurable=False, reason="no_speech")

        flags = levels.flags()
        if confidence is not None and confidence < _SURE_OF_LANGUAGE:
            flags.append("uncertain_language")
        return SpeechResult(
            measurable=True,
            flags=flags,
            language=language,
            language_confidence=confidence,
            text=join(words, language),
            segments=find_segments(words, language),
            words=words,
            speaking_seconds=pace.speaking_seconds(words),
            words_per_minute=pace.words_per_minute(words, language),
            seconds_to_first_word=words[0].start,
            pauses=pace.find_pauses(words),
            fillers=find_fillers(words, language),
            pitch=pitch.pitch(),
            loudness=levels.loudness(),
        )

    def _speeches(self, blocks: Iterator[Samples], levels: LevelMeter) -> Iterator[Speech]:
        """The windows in which somebody speaks. Whisper invents text for the others."""
        for window in windows(blocks):
            samples = levelled(window.samples)
            voice = self._voice.listen(samples)
            levels.add(window.samples, voice.likely)
            if voice.likely.any():
                yield Speech(window.start, evened(samples, voice.likely, voice.certain), voice)

    def _detect_language(self, speeches: Iterator[Speech]) -> tuple[str, float, list[Speech]]:
        """The likeliest language, its probability, and the windows taken to tell."""
        votes: defaultdict[str, float] = defaultdict(float)
        language, confidence, heard = "", 0.0, []
        for speech in islice(speeches, _DETECTION_WINDOWS):
            heard.append(speech)
            for candidate, probability in self._recogniser.languages(speech).items():
                votes[candidate] += probability * int(speech.voice.likely.sum())
            language = max(votes, key=votes.__getitem__)
            confidence = round(votes[language] / sum(votes.values()), 2)
            if confidence >= _SURE_OF_LANGUAGE:
                break
        return language, confidence, heard


def _timed(word: PlacedWord, speech: Speech, duration: float) -> Word:
    start, end = (round(min(speech.seconds(at), duration), 2) for at in (word.start, word.end))
    return Word(text=word.text, start=start, end=end, confidence=round(word.confidence, 2))
