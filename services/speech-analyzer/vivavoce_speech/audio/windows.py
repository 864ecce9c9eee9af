"""Cutting sound into the windows that a model hears, with nothing left out between them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vivavoce_common.media.audio import SAMPLE_RATE, Samples

FRAME_SAMPLES = 320
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
WINDOW_FRAMES = 1500
"""Thirty seconds in frames of 20 ms, which is the most that Whisper hears at once."""
PAUSE_SECONDS = 0.5
"""The shortest pause. Shorter silences are breaths and the gaps between words."""
PAUSE_FRAMES = round(PAUSE_SECONDS / FRAME_SECONDS)
MARGIN_FRAMES = 6
"""The 0.12 s on each side of a sound hold its onset and its fading."""
WORD_FRAMES = 7
"""The shortest word lasts 0.14 s. Less sound is only the start or the end of one."""
FEW_WORDS_FRAMES = 40
"""0.8 s of certain speech holds a few words. Errors in word times are smaller, and the voice
detector is certain of music or noise only for moments."""
_SPEECH_BAND_HZ = (200, 6000)
_EARLIEST_CUT_FRAME = 1100
"""A window is cut after this frame. The eight seconds that remain nearly always hold a breath."""
_LULL_FRAMES = 15
"""The cut goes in the quietest stretch of this length, which is longer than a silence in a word."""
_SHORTEST_TAIL_FRAMES = 150
"""Whisper misreads a word or two on their own, so a cut leaves at least three seconds."""


@dataclass(frozen=True)
class Window:
    start: float
    """In seconds from the start of the video."""
    samples: Samples
    """A whole number of frames."""


def windows(blocks: Iterable[Samples]) -> Iterator[Window]:
    """Windows of up to 30 s, each cut at the quietest moment near its end."""
    held, done = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= (WINDOW_FRAMES + _SHORTEST_TAIL_FRAMES) * FRAME_SAMPLES:
            first, held = _cut(held)
            yield Window(done / SAMPLE_RATE, first)
            done += len(first)
    held = np.pad(held, (0, -len(held) % FRAME_SAMPLES))
    for last in _cut(held) if len(held) > WINDOW_FRAMES * FRAME_SAMPLES else [held]:
        if len(last):
            yield Window(done / SAMPLE_RATE, last)
            done += len(last)


def frame_power(samples: Samples) -> NDArray[np.float32]:
    """Each frame's power in the band of speech, which leaves out rumble, hum and hiss."""
    return np.asarray(speech_spectra(samples).sum(axis=1))


def speech_spectra(samples: Samples) -> NDArray[np.float32]:
    """Frames by frequencies: the power at every 50 Hz of that band."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    spectra = np.fft.rfft(frames * np.hanning(FRAME_SAMPLES).astype(np.float32), norm="forward")
    low, high = (round(hertz * FRAME_SECONDS) for hertz in _SPEECH_BAND_HZ)
    return np.asarray(np.abs(spectra[:, low:high]) ** 2)


def _cut(samples: Samples) -> tuple[Samples, Samples]:
    power = frame_power(samples)
    latest = min(WINDOW_FRAMES, len(power) - _SHORTEST_TAIL_FRAMES)
    lulls = np.convolve(power[_EARLIEST_CUT_FRAME:latest], np.ones(_LULL_FRAMES), "valid")
    at = (_EARLIEST_CUT_FRAME + int(lulls.argmin()) + _LULL_FRAMES // 2) * FRAME_SAMPLES
    return samples[:at], samples[at:]
