"""The speech analyzer with its networks' outputs remembered, so that a changed rule costs seconds.

An output is found by what the network was shown, so a network runs again only where that changed.
Whisper's drafts are remembered whole, so a change to its beam search needs a fresh cache.
"""

import hashlib
import pickle
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from vivavoce_common.analyzer import Step
from vivavoce_speech.analyzer import SpeechAnalyzer
from vivavoce_speech.asr.parakeet.recogniser import ParakeetRecogniser
from vivavoce_speech.asr.whisper.on_onnx import OnnxEngine
from vivavoce_speech.audio.pitch import PitchMeter
from vivavoce_speech.audio.vad import VoiceDetector
from vivavoce_speech.diarization.segmentation import Segmenter
from vivavoce_speech.settings import SpeechSettings

SMALL_WHISPER = "openai/whisper-small"
"""Reads the languages that Parakeet does not, at a tenth of the default model's cost."""
_MODEL_CALLS = [
    (VoiceDetector, "_chances"),
    (Segmenter, "activity"),
    (PitchMeter, "track"),
    (ParakeetRecogniser, "_encode"),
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
    return part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()


class _Encoding:
    """Runs Whisper's encoder only if what is asked of it is not remembered."""

    def __init__(self, outputs, shown, encode):
        self._outputs, self._shown, self._real = outputs, shown, cache(encode)

    def languages(self):
        return self._outputs.get(self._shown, lambda: self._real().languages())

    def drafts(self, openings, spoken, bias):
        shown = [*self._shown, openings, spoken, vars(bias)]
        return self._outputs.get(shown, lambda: self._real().drafts(openings, spoken, bias))


@contextmanager
def replayed_analyzer(kept):
    """Gives `analyze(path, language, question, by_whisper)`, which runs on one core.

    `kept` is the scorecard's cache. `by_whisper` gives every language to the small Whisper.
    """
    path = kept.folder / "outputs.sqlite"
    if kept.fresh:
        path.unlink(missing_ok=True)
    real_encode, real_choice = OnnxEngine.encode, SpeechSettings.model_for

    def encode(engine, *shown):
        return _Encoding(outputs, [engine._config, *shown], partial(real_encode, engine, *shown))

    def analyze(path, language, question=None, by_whisper=False):
        def model_for(settings, language):
            name = real_choice(settings, language)
            is_default_whisper = "whisper" in name and not settings.speech_model
            return SMALL_WHISPER if by_whisper or is_default_whisper else name

        with patch.object(SpeechSettings, "model_for", model_for):
            step = Step(path, {"language": language}, question=question, count_cores=lambda: 1)
            return analyzer.analyze(step)

    with ExitStack() as stack:
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
        outputs = _Outputs(stack.enter_context(closing(database)))
        for owner, name in _MODEL_CALLS:
            stack.enter_context(patch.object(owner, name, outputs.remembering(vars(owner)[name])))
        stack.enter_context(patch.object(OnnxEngine, "encode", encode))
        # As in a worker. With more threads NumPy rounds differently, which can change words.
        stack.enter_context(threadpool_limits(1, "blas"))
        analyzer = SpeechAnalyzer()
        analyzer.setup()
        yield analyze
