"""Fetching the speech models, and converting Whisper for its engine."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from safetensors import SafetensorError

from vivavoce_common.models import ModelError, cached_model
from vivavoce_common.settings import load
from vivavoce_common.wheels import Wheel
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.whisper.checkpoint import CONFIGS, FILES, TOKENIZER

VOICE_WHEEL = Wheel(
    "silero-vad",
    "6.3",
    sha256="4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90",
    size=7169709,
)
"""Installing it would bring PyTorch, for the sake of one small ONNX file."""
_VOICE_FILE = "silero_vad_16k_sequence.onnx"
_GRAPH_VERSION = 5
"""Raise it whenever the conversion would write other files."""


def download() -> None:
    """Fill the cache with the speech models. Quick and offline once they are there."""
    whisper_folder(load(SpeechSettings))
    voice_model()


def voice_model() -> Path:
    def unpack(folder: Path) -> None:
        VOICE_WHEEL.unpack([f"silero_vad/data/{_VOICE_FILE}"], folder)

    return cached_model(f"{VOICE_WHEEL.package}-{VOICE_WHEEL.release}", unpack) / _VOICE_FILE


def whisper_folder(settings: SpeechSettings) -> Path:
    """The converted model, made first if need be."""
    name = settings.speech_model
    local = Path(name).expanduser()

    def build(folder: Path) -> None:
        if local.is_dir():
            _convert(settings, local, folder)
            return
        # The checkpoint is four times the size of what it becomes, and is not needed again.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            _fetch(name, Path(scratch))
            _convert(settings, Path(scratch), folder)

    entry = _folder_entry(local) if local.is_dir() else name
    return cached_model(f"{entry}-{settings.engine}-{settings.precision}-v{_GRAPH_VERSION}", build)


def _folder_entry(folder: Path) -> str:
    """A name that changes when the checkpoint in the folder does."""
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ModelError(
            f"VIVAVOCE_SPEECH_MODEL names the folder {folder}, which lacks {', '.join(missing)}. "
            "It must hold a Whisper checkpoint in Hugging Face's layout."
        )
    stats = [(folder / name).stat() for name in FILES]
    stamp = f"{folder.resolve()} {[(stat.st_size, int(stat.st_mtime)) for stat in stats]}"
    return f"whisper-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"


def _fetch(name: str, folder: Path) -> None:
    # Imported here and below, because a worker with a filled cache needs none of these libraries.
    from huggingface_hub import hf_hub_download

    for file in FILES:
        try:
            hf_hub_download(name, file, local_dir=folder)
        except Exception as error:  # The hub's errors share no base with its HTTP client's.
            raise ModelError(
                f"VIVAVOCE_SPEECH_MODEL is {name}, which is no folder, and its {file} could not be "
                f"downloaded from Hugging Face ({type(error).__name__}). Check the name and the "
                "network, or set VIVAVOCE_CACHE_DIR to a cache filled elsewhere."
            ) from error


def _convert(settings: SpeechSettings, source: Path, target: Path) -> None:
    try:
        if settings.engine == "onnxruntime":
            from vivavoce_speech.whisper.on_onnx import conversion as to_onnx

            to_onnx.convert(source, target)
        else:
            from vivavoce_speech.whisper.on_ctranslate2 import conversion as to_ctranslate2

            (target / settings.engine).mkdir()
            to_ctranslate2.convert(source, target / settings.engine, settings.precision)
    except (SafetensorError, ValueError) as error:
        raise ModelError(
            f"VIVAVOCE_SPEECH_MODEL is {settings.speech_model}, which is not a whole Whisper "
            f"checkpoint: {error}"
        ) from error
    for name in (*CONFIGS, TOKENIZER):
        shutil.copyfile(source / name, target / name)
