"""faster-whisper and PocketSphinx, in an environment of their own because their pins clash."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.peers import FOLDER, peer_python
from tests.support.sounds import read, write
from vivavoce_common.models import sha256
from vivavoce_speech.checkpoints import TOKENIZER
from vivavoce_speech.settings import SpeechSettings
from vivavoce_speech.whisper.checkpoint import Config
from vivavoce_speech.whisper.loading import whisper_folder

MODEL = "openai/whisper-small"
_PACKAGES = ["faster-whisper==1.2.1", "pocketsphinx"]


def transcript(clip, model=MODEL):
    """Its text for English, kept in the cache, since it takes as long as the recording."""
    kept = FOLDER / "speech" / "transcripts" / f"{Path(model).name}-{sha256(clip.path)}.txt"
    if not kept.exists():
        (run,) = transcribe(model, [clip], language="en")
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(run["text"])
    return kept.read_text()


def transcribe(model, clips, **options):
    # The copy made for a GPU is in float16, as faster-whisper's own published models are.
    converted = whisper_folder(model, SpeechSettings(device="cuda"))
    with tempfile.TemporaryDirectory() as folder:
        for file in [converted / TOKENIZER, *(converted / "ctranslate2").iterdir()]:
            Path(folder, file.name).symlink_to(file)
        bands = {"feature_size": Config.read(converted).num_mel_bins}
        Path(folder, "preprocessor_config.json").write_text(json.dumps(bands))
        return _run("run_whisper.py", folder, json.dumps(options), *(clip.path for clip in clips))


def align(clips, folder):
    """Each clip's reference as [word, start, end], or nothing where it cannot be aligned."""
    arguments = []
    for clip in clips:
        words = re.findall(r"[\w']+", clip.reference.lower().replace("yknow", "you know"))
        arguments += [write(folder / f"{clip.path.stem}.wav", read(clip.path)), " ".join(words)]
    return _run("run_aligner.py", *arguments)


def _run(script, *arguments):
    python = peer_python("speech", _PACKAGES)
    command = [python, "-P", Path(__file__).with_name(script), *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)
