"""Fetching a checkpoint from Hugging Face or a folder, and converting it once into the cache."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from vivavoce_common.models import ModelError, cached_model

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"


def converted(
    name: str, family: str, files: Sequence[str], form: str, convert: Callable[[Path, Path], None]
) -> Path:
    """The folder that `convert(source, target)` fills from the checkpoint's `files`.

    `form` names the conversion, and must change whenever it would write other files.
    """
    local = Path(name).expanduser()

    def convert_or_refuse(source: Path, target: Path) -> None:
        try:
            convert(source, target)
        except (SafetensorError, ValueError) as error:
            raise ModelError(
                f"VIVAVOCE_SPEECH_MODEL is {name}, which is not a whole {family} "
                f"checkpoint: {error}"
            ) from error

    def build(folder: Path) -> None:
        if local.is_dir():
            convert_or_refuse(local, folder)
            return
        # The checkpoint is four times the size of what it becomes, and is not needed again.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            _fetch(name, files, Path(scratch))
            convert_or_refuse(Path(scratch), folder)

    entry = _folder_entry(local, family, files) if local.is_dir() else name
    return cached_model(f"{entry}-{form}", build)


def read_weights(folder: Path, name: str) -> NDArray[np.float32]:
    # Opened for each tensor, so that the checkpoint is never in memory as a whole.
    with safe_open(folder / WEIGHTS, "np") as weights:
        return np.asarray(weights.get_tensor(name), np.float32)


def _folder_entry(folder: Path, family: str, files: Sequence[str]) -> str:
    """A name that changes when the checkpoint in the folder does."""
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise ModelError(
            f"VIVAVOCE_SPEECH_MODEL names the folder {folder}, which lacks {', '.join(missing)}. "
            f"It must hold a {family} checkpoint in Hugging Face's layout."
        )
    stats = [(folder / name).stat() for name in files]
    stamp = f"{folder.resolve()} {[(stat.st_size, int(stat.st_mtime)) for stat in stats]}"
    return f"{family.lower()}-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"


def _fetch(name: str, files: Sequence[str], folder: Path) -> None:
    # Imported here, because a worker with a filled cache does not need it.
    from huggingface_hub import hf_hub_download

    for file in files:
        try:
            hf_hub_download(name, file, local_dir=folder)
        except Exception as error:  # The hub's errors share no base with its HTTP client's.
            raise ModelError(
                f"VIVAVOCE_SPEECH_MODEL is {name}, which is no folder, and its {file} could not be "
                f"downloaded from Hugging Face ({type(error).__name__}). Check the name and the "
                "network, or set VIVAVOCE_CACHE_DIR to a cache filled elsewhere."
            ) from error
