"""The speech analyzer with its models' outputs remembered, so that a changed rule costs seconds.

An output is found by what the model was shown, so a model runs again only where that changed.
"""

import hashlib
import pickle
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from unittest.mock import patch

import numpy as np

from vivavoce_common.analyzer import Step
from vivavoce_speech.analyzer import SpeechAnalyzer
from vivavoce_speech.audio.pitch import PitchMeter
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import VoiceDetector
from vivavoce_speech.diarization.segmentation import Segmenter
from vivavoce_speech.language import language_id
from vivavoce_speech.measures import playback_speed
from vivavoce_speech.models.pool import ModelPool
from vivavoce_speech.settings import SpeechSettings

SMALL_WHISPER = "openai/whisper-small"
"""Reads the languages that Parakeet does not, at a tenth of the default model's cost."""
_MODEL_CALLS = [
    (VoiceDetector, "_chances"),
    (Segmenter, "activity"),
    (PitchMeter, "track"),
    (language_id, "listen"),
    (language_id, "reads_better"),
    (playback_speed, "intelligibility"),
]
"""Each takes a model, and then what the model is shown."""


class _Outputs:
    def __init__(self, database):
        self._database = database
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS outputs (key PRIMARY KEY, output)")

    def get(self, shown, compute):
        digest = hashlib.sha256()
        for part in shown:
            digest.update(_as_bytes(part))
        key = digest.hexdigest()
        for (kept,) in self._database.execute("SELECT output FROM outputs WHERE key = ?", [key]):
            return pickle.loads(kept)
        output = compute()
        self._database.execute("REPLACE INTO outputs VALUES (?, ?)", [key, pickle.dumps(output)])
        return output

    def remembering(self, function):
        def remembered(model, *shown):
            return self.get([function.__name__, *shown], lambda: function(model, *shown))

        return remembered


def _as_bytes(part):
    if isinstance(part, Speech):
        return b"".join(map(_as_bytes, (part.samples, part.voice.likely, part.voice.certain)))
    return part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()


class _Recogniser:
    def __init__(self, real, name, outputs):
        self._real, self._name, self._outputs = real, name, outputs

    def __getattr__(self, name):
        return getattr(self._real, name)

    def hear(self, speech):
        return _Hearing(speech, lambda: self._real.hear(speech), [self._name], self._outputs)


class _Hearing:
    """Encodes the speech only if a reading of it is not remembered."""

    def __init__(self, speech, hear, origin, outputs):
        self.speech, self._hear, self._outputs = speech, hear, outputs
        self._shown = [*origin, speech]

    @cached_property
    def _real(self):
        return self._hear()

    def __getattr__(self, name):
        def remembered(*given):
            shown = [*self._shown, *given] if name == "read" else [*self._shown, name, *given]
            return self._outputs.get(shown, lambda: getattr(self._real, name)(*given))

        return remembered

    def part(self, start, end):
        speech = self.speech.part(start, end)
        return _Hearing(speech, lambda: self._real.part(start, end), self._shown, self._outputs)


@contextmanager
def replayed_analyzer(cache):
    """Gives `analyze(path, language, question)`, which runs on one core."""
    path = cache.folder / "outputs.sqlite"
    if cache.fresh:
        path.unlink(missing_ok=True)
    real_get, real_choice = ModelPool.get, SpeechSettings.model_for

    def model_for(settings, language):
        name = real_choice(settings, language)
        return SMALL_WHISPER if "whisper" in name and not settings.speech_model else name

    def get(pool, language, untimed):
        return _Recogniser(real_get(pool, language, untimed), pool.name(language), outputs)

    with ExitStack() as stack:
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
        outputs = _Outputs(stack.enter_context(closing(database)))
        for owner, name in _MODEL_CALLS:
            stack.enter_context(patch.object(owner, name, outputs.remembering(vars(owner)[name])))
        stack.enter_context(patch.object(ModelPool, "get", get))
        stack.enter_context(patch.object(SpeechSettings, "model_for", model_for))
        analyzer = SpeechAnalyzer()
        analyzer.setup()
        yield lambda path, language, question=None: analyzer.analyze(
            Step(path, {"language": language}, question=question, count_cores=lambda: 1)
        )
