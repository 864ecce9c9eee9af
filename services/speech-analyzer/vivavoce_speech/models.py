"""Fetching the speech models."""

from pathlib import Path

from vivavoce_common.models import cached_model
from vivavoce_common.settings import load
from vivavoce_common.wheels import Wheel
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.whisper.loading import whisper_folder

VOICE_WHEEL = Wheel(
    "silero-vad",
    "6.3",
    sha256="4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90",
    size=7169709,
)
"""Installing it would bring PyTorch, for the sake of one small ONNX file."""
_VOICE_FILE = "silero_vad_16k_sequence.onnx"


def download() -> None:
    """Fill the cache with the speech models. Quick and offline once they are there."""
    settings = load(SpeechSettings)
    whisper_folder(settings.speech_model, settings)
    voice_model()


def voice_model() -> Path:
    def unpack(folder: Path) -> None:
        VOICE_WHEEL.unpack([f"silero_vad/data/{_VOICE_FILE}"], folder)

    return cached_model(f"{VOICE_WHEEL.package}-{VOICE_WHEEL.release}", unpack) / _VOICE_FILE
