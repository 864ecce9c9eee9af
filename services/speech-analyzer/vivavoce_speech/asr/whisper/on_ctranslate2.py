"""Whisper on CTranslate2, which is the engine for a GPU."""

from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np

from vivavoce_common.media.audio import SAMPLE_RATE, Samples
from vivavoce_common.models import ModelError
from vivavoce_speech.asr.whisper.checkpoint import Config
from vivavoce_speech.asr.whisper.engine import BEAMS, Draft, TermBias, looped_tokens, token_limit
from vivavoce_speech.asr.whisper.spectrogram import log_mel
from vivavoce_speech.audio.masks import Mask
from vivavoce_speech.audio.windows import FRAME_SAMPLES, WINDOW_FRAMES
from vivavoce_speech.settings import Device

FOLDER = "ctranslate2"
"""Where in a converted model CTranslate2's own files are."""
_GPU_CURE = "It needs an NVIDIA GPU, its driver and CUDA 12's cuBLAS. Or set VIVAVOCE_DEVICE=cpu."


def check_gpu() -> None:
    if not ctranslate2.get_cuda_device_count():
        raise ModelError(f"VIVAVOCE_DEVICE is cuda, but no GPU was found. {_GPU_CURE}")


class CTranslate2Engine:
    def __init__(self, folder: Path, config: Config, device: Device, threads: int) -> None:
        self._config = config
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder / FOLDER), device, intra_threads=threads
            )
            if device == "cuda":
                # CUDA's libraries load at first use, and a candidate's video should not be that.
                self.encode(np.zeros(SAMPLE_RATE, np.float32))
        except RuntimeError as error:
            cure = _GPU_CURE if device == "cuda" else ""
            raise ModelError(f"Whisper does not run on {device} ({error}). {cure}") from error

    def encode(self, samples: Samples, empty: Mask | None = None) -> "_Encoding":
        mel = log_mel(samples, self._config.num_mel_bins, 2 * WINDOW_FRAMES)
        states = self._model.encode(ctranslate2.StorageView.from_array(mel[None]))
        return _Encoding(self._model, self._config, states, len(samples) // FRAME_SAMPLES)


@dataclass(frozen=True)
class _Encoding:
    model: ctranslate2.models.Whisper
    config: Config
    states: ctranslate2.StorageView
    frames: int

    def languages(self) -> dict[str, float]:
        return dict(self.model.detect_language(self.states)[0])

    def drafts(self, openings: list[list[int]], spoken: Mask, bias: TermBias) -> list[Draft]:
        """`spoken` and `bias` are unused, since CTranslate2 cannot change a token's score."""
        return [
            self._align(opening, self._generate(opening, 1 if number else BEAMS))
            for number, opening in enumerate(openings)
        ]

    def _generate(self, opening: list[int], beams: int) -> list[int]:
        # The alignment needs room for an end token too.
        limit = token_limit(opening, self.frames) - 1
        (result,) = self.model.generate(
            self.states,
            [opening],
            beam_size=beams,
            # This length includes the opening, and CTranslate2 writes no more than half of it.
            max_length=limit + max(limit, len(opening)),
            max_initial_timestamp_index=WINDOW_FRAMES,
        )
        tokens: list[int] = []
        for token in result.sequences_ids[0][:limit]:
            if token < self.config.eos_token_id:
                tokens.append(token)
            if looped := looped_tokens(tokens):
                return tokens[:-looped]
        return tokens

    def _align(self, opening: list[int], tokens: list[int]) -> Draft:
        """CTranslate2 gives only the alignment's best path, which is used as the attention."""
        attention = np.zeros((len(tokens) + 1, 1, self.frames), np.float32)
        if not tokens:
            return Draft(attention=list(attention))
        task = opening[opening.index(self.config.decoder_start_token_id) : -1]
        (result,) = self.model.align(self.states, task, [tokens], 2 * self.frames)
        for token, frame in result.alignments:
            attention[token, 0, frame] = 1
        return Draft(tokens, result.text_token_probs[: len(tokens)], list(attention))
