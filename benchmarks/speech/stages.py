"""`python -m benchmarks.speech.stages [LANGUAGE]`: where the analyzer's CPU time goes."""

import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.speech.answers import answers
from benchmarks.speech.sentences import recordings
from benchmarks.speech.worker import transcriber
from vivavoce_speech.asr.two_pass import TwoPassDecoder
from vivavoce_speech.asr.whisper.recogniser import WhisperRecogniser
from vivavoce_speech.audio.pitch import PitchMeter
from vivavoce_speech.audio.vad import VoiceDetector
from vivavoce_speech.diarization import diarizer
from vivavoce_speech.language import language_id
from vivavoce_speech.measures import playback_speed

_STAGES: dict[str, list[tuple[object, str]]] = {
    "Whisper's encoder": [(WhisperRecogniser, "hear")],
    "first draft": [(TwoPassDecoder, "draft")],
    "second pass": [(TwoPassDecoder, "complete")],
    "language check": [(language_id, n) for n in ("listen", "reads_better", "written_language")],
    "other voices": [(diarizer, "first_pass"), (diarizer.Diarizer, "other_voices")],
    "speed check": [(playback_speed, "intelligibility")],
    "pitch": [(PitchMeter, "track")],
    "voice detector": [(VoiceDetector, "listen")],
}


class Stopwatch:
    """Time in a stage that another has called counts for the caller."""

    def __init__(self):
        self.seconds: dict[str, float] = defaultdict(float)
        self._is_running = False

    def timed(self, stage, function):
        def run(*arguments):
            if self._is_running:
                return function(*arguments)
            self._is_running, started = True, time.process_time()
            try:
                return function(*arguments)
            finally:
                self._is_running = False
                self.seconds[stage] += time.process_time() - started

        return run


def main(language="en"):
    analyze, watch = transcriber(), Stopwatch()
    for stage, functions in _STAGES.items():
        for owner, name in functions:
            setattr(owner, name, watch.timed(stage, getattr(owner, name)))
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder)
        clips = answers(made) if language == "en" else recordings(language, "clean", made)[:2]
        analyze(clips[0].path, language)  # Loads the model.
        watch.seconds.clear()
        total = sum(analyze(clip.path, language).provenance.cpu_seconds for clip in clips)
    print(f"{60 * total / sum(clip.seconds for clip in clips):.1f} CPU s a minute")
    watch.seconds["rest"] = total - sum(watch.seconds.values())
    for stage, seconds in watch.seconds.items():
        print(f"{stage:18}{seconds / total:4.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
