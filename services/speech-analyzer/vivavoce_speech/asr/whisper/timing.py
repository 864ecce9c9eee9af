"""Word times for Whisper, from where the decoder attended as it chose each token."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vivavoce_speech.asr.interface import LONGEST_STOP_FRAMES, PlacedWord
from vivavoce_speech.asr.whisper.spelling import SpelledWord
from vivavoce_speech.audio.masks import Mask, bridged, runs
from vivavoce_speech.runtime.sessions import Floats

_LEAD_FRAMES = 3
"""Attention moves on to a word this long before forced alignment says that it starts."""
_LONGEST_TAIL_FRAMES = 20
"""Attention leaves a word up to 0.4 s before the voice does."""

_SMOOTHING_FRAMES = 7
"""The width of the median filter in Whisper's own alignment."""


def place(
    words: list[SpelledWord], ending: Floats, voiced: Mask, audible: Mask
) -> list[PlacedWord]:
    """Give each word its frames. `ending` is the decoder's attention as it ended the text.

    A word starts only on an `audible` frame, since the decoder also attends to silence.
    """
    if not (words and audible.any()):
        return []
    affinities = _affinity([*(row for word in words for row in word.attention), ending])
    starts = np.flatnonzero(audible)[first_frames(affinities[:, audible])]
    starts[1:] = np.minimum(starts[1:] + _LEAD_FRAMES, len(voiced))
    speech = bridged(voiced, LONGEST_STOP_FRAMES)
    placed, offset = [], 0
    for word in words:
        first, after = offset + word.spoken[0], offset + word.spoken[-1] + 1
        offset += len(word.attention)
        start, end = int(starts[first]), int(starts[after])
        # The decoder already attends to a word during the pause before it, so the word is the last
        # run of speech in its frames.
        if spoken := runs(speech[start:end]):
            start, end = (start + at for at in spoken[-1])
        placed.append(PlacedWord(word.text, start, end, word.confidence))
    return _with_tails(placed, speech)


def _with_tails(words: list[PlacedWord], speech: Mask) -> list[PlacedWord]:
    """Extend each word for as long as the speech goes on, but not into the next word."""
    limits = [word.start for word in words[1:]] + [len(speech)]
    extended = []
    for word, limit in zip(words, limits, strict=True):
        following = speech[word.end : min(limit, word.end + _LONGEST_TAIL_FRAMES)]
        extended.append(replace(word, end=word.end + int(following.cumprod().sum())))
    return extended


def _affinity(attention: list[Floats]) -> Floats:
    """Tokens by frames: how much more than the other tokens each one attended to a frame."""
    shares = np.stack(attention, axis=1)
    shares /= shares.sum(axis=2, keepdims=True) + 1e-12
    shares -= shares.mean(axis=1, keepdims=True)
    shares /= shares.std(axis=1, keepdims=True) + 1e-12
    margin = _SMOOTHING_FRAMES // 2
    padded = np.pad(shares.mean(axis=0), ((0, 0), (margin, margin)), mode="edge")
    return np.sort(sliding_window_view(padded, _SMOOTHING_FRAMES, axis=1))[:, :, margin]


def first_frames(affinities: Floats) -> NDArray[np.int64]:
    """The frame at which each token starts, by dynamic time warping over the affinities."""
    tokens, frames = affinities.shape
    every = np.arange(frames)
    entries = np.zeros((tokens, frames), np.int64)
    best = affinities[0].cumsum(dtype=np.float64)
    for token in range(1, tokens):
        # The best path to a frame enters this token's row somewhere before and runs along it.
        gathered = affinities[token].cumsum(dtype=np.float64)
        entering = np.concatenate([[-np.inf], best[:-1]]) - gathered + affinities[token]
        leading = np.maximum.accumulate(entering)
        entries[token] = np.maximum.accumulate(np.where(entering == leading, every, 0))
        best = leading + gathered
    starts = np.zeros(tokens, np.int64)
    last = frames - 1
    for token in range(tokens - 1, 0, -1):
        starts[token] = entries[token, last]
        last = max(starts[token] - 1, 0)
    return starts
