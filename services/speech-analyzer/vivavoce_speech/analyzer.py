"""From a recording to `results.speech`, stage by stage."""

import time
from itertools import chain

from vivavoce_common.analyzer.interface import Analyzer, Step
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_common.media.container import Recording, open_recording
from vivavoce_common.settings import load
from vivavoce_common.spans import unreadable
from vivavoce_speech.audio.speech import Sound
from vivavoce_speech.diarization.diarizer import diarizing
from vivavoce_speech.language.code_switching import LanguageFollower
from vivavoce_speech.language.language_id import detect
from vivavoce_speech.loaded_models import LoadedModels
from vivavoce_speech.measures.playback_speed import is_at_wrong_speed
from vivavoce_speech.measures.reliability import (
    LOW_CONFIDENCE,
    expected_error_rate,
    unreadable_sound,
)
from vivavoce_speech.measures.result import measured
from vivavoce_speech.runtime.cores import Cores, shared_cores
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.transcript.assembly import Transcript


class SpeechAnalyzer(Analyzer):
    name = "speech"

    def setup(self) -> None:
        self._models = LoadedModels(load(SpeechSettings))

    def analyze(self, step: Step) -> SpeechResult:
        started, pool, given = time.process_time(), self._models.pool, step.options.get("language")
        if given and not pool.checker.knows(given):
            # No model may know this language, so fail now. Other languages wait until they are
            # heard, since their model may not be needed.
            pool.get(given, step.untimed)
        with (
            open_recording(step.video) as recording,
            shared_cores(step.count_cores, pool.windows_at_once) as cores,
        ):
            if recording.audio:
                result = self._run_stages(recording, step, cores)
            else:
                provenance = self._models.provenance(given)
                result = SpeechResult(measurable=False, reason="no_audio", provenance=provenance)
        recording.sound.fill(result)
        result.provenance.cpu_seconds = round(time.process_time() - started, 2)
        return result

    def _run_stages(self, recording: Recording, step: Step, cores: Cores) -> SpeechResult:
        models, given = self._models, step.options.get("language")
        terms = tuple(step.options.get("vocabulary") or ())

        # Audio. Windows pass through the next stages one by one, so memory stays flat.
        sound = Sound(recording, models.vad)
        speeches = sound.spoken_windows()

        # Language.
        language, probability = given, 1.0
        if not language:
            language, probability, heard = detect(models.pool.checker, speeches)
            speeches = chain(heard, speeches)
        follower = LanguageFollower(models.pool, language, terms, step.untimed)

        with diarizing(models.segmenter, cores) as diarizer:
            # Recognition, and the transcript.
            transcript = Transcript(models.pitch, recording.duration)
            for speech, readings in follower.follow(diarizer.overhear(speeches), cores):
                for reading in readings:
                    transcript.add(reading)
                step.progress(recording.share(speech.end))
            language = follower.main_language()
            transcript.finish(recording.sound.gaps, terms, models.lexicon, step.question)

            # Reliability, and then diarization of the words that can be read.
            doubted = expected_error_rate(transcript, models.pool.name) >= LOW_CONFIDENCE
            wrong_speed = is_at_wrong_speed(
                sound, transcript, language, models.pool.checker, doubted
            )
            unreliable = unreadable_sound(sound, transcript, wrong_speed)
            # Only the interview's own question may be said by someone else with no flag.
            judged = transcript.answer() if step.question else transcript.words
            voices = diarizer.other_voices(judged, unreadable(unreliable, "otherVoices"))

        # Measures.
        result = measured(sound, transcript, language, voices, unreliable, doubted)
        if result.measurable:
            result.language_confidence = None if given else follower.confidence(probability)
            result.flags += follower.flags(given, result.language_confidence)
        result.provenance = models.provenance(given, language, follower.used)
        return result
