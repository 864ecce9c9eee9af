import os
import subprocess
import sys

import ctranslate2
import numpy as np
import pytest
from huggingface_hub import snapshot_download

from benchmarks.speech.scoring import normalized
from tests.support.recordings import recording
from tests.support.sounds import SAMPLE, read
from vivavoce_common.models import ModelError
from vivavoce_speech import models
from vivavoce_speech.asr.whisper.checkpoint import FILES
from vivavoce_speech.asr.whisper.engine import MOST_TOKENS, TermBias
from vivavoce_speech.audio.gain import levelled
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import Voice
from vivavoce_speech.audio.windows import FRAME_SAMPLES, WINDOW_FRAMES, frame_power
from vivavoce_speech.settings import SpeechSettings


@pytest.mark.heavy
def test_both_engines_read_a_model_folder_alike(speech_analyzer):
    folder = snapshot_download("openai/whisper-base", allow_patterns=list(FILES))
    ours, theirs = (
        speech_analyzer(speech_model=folder, speech_engine=engine)(SAMPLE / "answer-3.mp4")
        for engine in ("onnxruntime", "ctranslate2")
    )
    assert "ctranslate2" in theirs.provenance.versions
    assert "hard problems with people" in theirs.text
    assert normalized(ours.segments[0].text) == normalized(theirs.segments[0].text)
    assert ours.language_confidence == pytest.approx(theirs.language_confidence, abs=0.05)
    for at in range(8):
        assert ours.words[at].start == pytest.approx(theirs.words[at].start, abs=0.1)


@pytest.mark.heavy
@pytest.mark.parametrize("engine", ["onnxruntime", "ctranslate2"])
def test_dense_speech_is_read_to_its_end_in_one_draft(engine):
    """Thirty seconds of Greek with no pauses take more than half of Whisper's 448 tokens."""
    parts = []
    for path in sorted(recording("languages/el").glob("*.mp3")):
        sound = read(path)
        power = frame_power(sound)
        first, *_, last = np.flatnonzero(power > power.max() / 300) * FRAME_SAMPLES
        parts.append(levelled(sound[first:last]))
    samples = np.concatenate(parts)[: WINDOW_FRAMES * FRAME_SAMPLES]
    spoken = np.ones(WINDOW_FRAMES, bool)
    whisper = models.load_recogniser("openai/whisper-base", SpeechSettings(speech_engine=engine))
    hearing = whisper.hear(Speech(0, samples, Voice(spoken, spoken)))
    opening = hearing.vocabulary.opening("el", "", 0)
    (draft,) = hearing.encoding.drafts([opening], spoken, TermBias([]))
    assert len(draft.tokens) > MOST_TOKENS // 2


@pytest.mark.skipif(ctranslate2.get_cuda_device_count(), reason="this machine has a GPU")
def test_cuda_with_no_gpu_is_refused_with_the_cure(speech_analyzer):
    with pytest.raises(ModelError, match=r"no GPU was found.*VIVAVOCE_DEVICE=cpu"):
        speech_analyzer(device="cuda")


def test_folder_that_holds_no_model_is_refused_naming_what_it_lacks(speech_analyzer, tmp_path):
    with pytest.raises(ModelError, match=r"VIVAVOCE_SPEECH_MODEL.*lacks.*model\.safetensors"):
        speech_analyzer(speech_model=tmp_path)


def test_damaged_checkpoint_is_refused(speech_analyzer, tmp_path):
    for name in FILES:
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelError, match="not a whole Whisper checkpoint"):
        speech_analyzer(speech_model=tmp_path, cache_dir=tmp_path / "cache")


def test_mistyped_path_is_refused_naming_the_setting(speech_analyzer, tmp_path):
    with pytest.raises(ModelError, match=r"VIVAVOCE_SPEECH_MODEL.*no folder"):
        speech_analyzer(speech_model=tmp_path / "absent", cache_dir=tmp_path)


def test_filled_cache_needs_no_network(monkeypatch):
    monkeypatch.setenv("VIVAVOCE_SPEECH_MODEL", "openai/whisper-base")
    models.download()
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1"}
    command = [sys.executable, "-c", "from vivavoce_speech.models import download; download()"]
    assert subprocess.run(command, env=offline).returncode == 0


def test_entry_point_loads_no_model_runtime():
    script = "import sys, vivavoce_speech.__main__; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "onnxruntime", "ctranslate2"} & set(loaded)
