"""The log-mel spectrogram that Parakeet hears."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_common.media.audio import Samples
from vivavoce_speech.mels import mel_filters
from vivavoce_speech.sessions import Floats

HOP_SAMPLES = 192
"""The model was trained on 160, so it hears speech a fifth faster, at the same pitch. That costs
a sixth less, and makes no more errors. At 224 it does."""
_FFT_SAMPLES, _TAPER_SAMPLES = 512, 400
_PRE_EMPHASIS = 0.97
_LEAST_POWER, _LEAST_DEVIATION = 2**-24, 1e-5


def log_mel(samples: Samples, bands: int) -> Floats:
    """Hops by bands. Each band has a mean of 0 and a deviation of 1."""
    sharpened = np.append(samples[0], samples[1:] - _PRE_EMPHASIS * samples[:-1])
    slices = sliding_window_view(np.pad(sharpened, _FFT_SAMPLES // 2), _FFT_SAMPLES)
    taper = np.pad(np.hanning(_TAPER_SAMPLES), (_FFT_SAMPLES - _TAPER_SAMPLES) // 2).astype("f4")
    power = np.abs(np.fft.rfft(slices[: len(samples) : HOP_SAMPLES] * taper)) ** 2
    levels = np.log(power @ mel_filters(bands, _FFT_SAMPLES).T + _LEAST_POWER)
    deviation = levels.std(axis=0, ddof=1) + _LEAST_DEVIATION
    return np.asarray((levels - levels.mean(axis=0)) / deviation, np.float32)
