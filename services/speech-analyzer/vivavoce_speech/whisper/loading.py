"""A Whisper checkpoint, converted for the engine that the settings ask for, and loaded.

The converters and CTranslate2 are large, so each is imported only if it is used.
"""

import shutil
from importlib.metadata import version
from pathlib import Path

from vivavoce_speech.checkpoints import TOKENIZER, converted
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.whisper.checkpoint import CONFIGS, FILES, Config
from vivavoce_speech.whisper.engine import Engine
from vivavoce_speech.whisper.on_onnx.engine import OnnxEngine
from vivavoce_speech.whisper.recogniser import WhisperRecogniser
from vivavoce_speech.whisper.vocabulary import Vocabulary

_GRAPH_VERSION = 5
"""Raise it whenever the conversion would write other files."""


def whisper_folder(name: str, settings: SpeechSettings) -> Path:
    """The converted model, made first if need be."""

    def convert(source: Path, target: Path) -> None:
        if settings.engine == "onnxruntime":
            from vivavoce_speech.whisper.on_onnx import conversion as to_onnx

            to_onnx.convert(source, target)
        else:
            from vivavoce_speech.whisper.on_ctranslate2 import conversion as to_ctranslate2

            (target / settings.engine).mkdir()
            to_ctranslate2.convert(source, target / settings.engine, settings.precision)
        for file in (*CONFIGS, TOKENIZER):
            shutil.copyfile(source / file, target / file)

    form = whisper_form(settings)
    return converted(name, "Whisper", FILES, form, convert)


def whisper_form(settings: SpeechSettings) -> str:
    """What tells this conversion from others in the cache."""
    return f"{settings.engine}-{settings.precision}-v{_GRAPH_VERSION}"


def load_whisper(name: str, settings: SpeechSettings) -> WhisperRecogniser:
    engine: Engine
    if settings.engine == "onnxruntime":
        folder = whisper_folder(name, settings)
        config = Config.read(folder)
        engine = OnnxEngine(folder, config, settings.speech_threads)
    else:
        from vivavoce_speech.whisper.on_ctranslate2.engine import CTranslate2Engine, check_gpu

        if settings.device == "cuda":
            check_gpu()
        folder = whisper_folder(name, settings)
        config = Config.read(folder)
        engine = CTranslate2Engine(
            folder / settings.engine, config, settings.device, settings.speech_threads
        )
    versions: dict[str, str] = {settings.engine: version(settings.engine)}
    return WhisperRecogniser(engine, Vocabulary(folder, config), versions)
