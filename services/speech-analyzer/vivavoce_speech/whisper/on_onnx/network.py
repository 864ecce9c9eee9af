"""Feeding the encoder and the decoder."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from vivavoce_common.media.audio import Samples
from vivavoce_speech.masks import Mask, runs
from vivavoce_speech.whisper.checkpoint import Config
from vivavoce_speech.whisper.engine import FRAME_SAMPLES, WINDOW_FRAMES, Floats
from vivavoce_speech.whisper.spectrogram import log_mel

_EXACT_PADDING_FRAMES = 25
"""The silence right after the sound tells the model that the speech has ended."""
_SILENCE_STRIDE = 8
"""In pauses and in further padding, one frame stands in for this many. At 24, words change."""
_EDGE_FRAMES = 4
"""How far the convolutions carry the edge of the spectrogram."""


def stand_ins(empty: Mask) -> NDArray[np.int64]:
    """For each frame of a whole window, the number of the computed frame that stands for it."""
    skimmed = np.arange(WINDOW_FRAMES) >= len(empty) + _EXACT_PADDING_FRAMES
    skimmed[: len(empty)] = empty
    computed = ~skimmed
    for start, end in runs(skimmed):
        computed[start:end:_SILENCE_STRIDE] = True
    return np.asarray(computed.cumsum() - 1)


def encode(
    encoder: InferenceSession, config: Config, samples: Samples, standing_in: NDArray[np.int64]
) -> dict[str, Floats]:
    """The decoder's inputs that describe the sound."""
    exact = min(len(samples) // FRAME_SAMPLES + _EXACT_PADDING_FRAMES, WINDOW_FRAMES)
    counts = np.bincount(standing_in)
    # With this bias, a stand-in draws as much attention as the frames that it replaces.
    bias = np.log(counts, dtype=np.float32)
    positions = counts.cumsum() - (counts + 1) // 2
    convolved = min(exact + _EDGE_FRAMES, WINDOW_FRAMES)
    inputs = {
        "mel": log_mel(samples, config.num_mel_bins, 2 * convolved)[None],
        "frames": np.minimum(positions, exact),
        "positions": positions,
        "bias": bias[:, None],
    }
    return _run(encoder, inputs) | {"sound_bias": bias}


class Decoder:
    """Extends several drafts of one sound's text side by side.

    A step's time goes into reading the weights and the sound's keys and values from memory, so a
    second draft adds little to it.
    """

    def __init__(self, session: InferenceSession, config: Config, sound: dict[str, Floats]) -> None:
        self._session, self._sound = session, sound
        self._owners = np.zeros(0, np.int64)
        heads = config.decoder_attention_heads
        nothing = np.zeros((heads, 1, 0, config.d_model // heads), np.float32)
        self._text: dict[str, Floats] = {
            f"text_{name}{layer}": nothing
            for layer in range(config.decoder_layers)
            for name in ("keys", "values")
        }

    def step(self, additions: Mapping[int, list[int]]) -> tuple[Floats, Floats]:
        """Add tokens to drafts, by their numbers.

        Gives, for each of those drafts, every next token's score and the alignment heads'
        attention over the sound and its padding.
        """
        lengths = [len(tokens) for tokens in additions.values()]
        new_owners = np.repeat(list(additions), lengths)
        past = len(self._owners)
        self._owners = np.concatenate([self._owners, new_owners])
        earlier = np.tri(len(new_owners), len(self._owners), past, dtype=bool)
        visible = earlier & (new_owners[:, None] == self._owners)
        inputs = {
            "tokens": np.concatenate(list(additions.values())),
            "positions": visible.sum(axis=1) - 1,
            "wanted": np.cumsum(lengths) - 1,
            "text_bias": np.where(visible[:, None], np.float32(0), np.float32(-np.inf)),
        }
        outputs = _run(self._session, {**inputs, **self._text, **self._sound})
        self._text = {name: outputs[f"grown_{name}"] for name in self._text}
        return outputs["scores"], outputs["attention"][:, :, 0].transpose(1, 0, 2)


def _run(session: InferenceSession, inputs: Mapping[str, object]) -> dict[str, Floats]:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))
