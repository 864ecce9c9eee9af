"""Voice activity detection: where in a window somebody speaks, by Silero's model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vivavoce_common.media.audio import Samples
from vivavoce_speech.audio.gain import standard_gain
from vivavoce_speech.audio.masks import Mask, runs
from vivavoce_speech.audio.windows import FRAME_SAMPLES, frame_power
from vivavoce_speech.runtime.sessions import open_session

_STEP_SAMPLES, _CONTEXT_SAMPLES, _STATE_SIZE = 512, 64, 128
_RESTART_STEPS, _LEAD_IN_STEPS = 160, 32
"""The model's state can make it miss a new voice or level, so the state is reset every 5 s."""
_SURE, _LIKELY = 0.5, 0.3
"""A run of likely frames is speech if the model is sure of enough of them."""
_CERTAIN = 0.9
"""Speech is certain from this probability on. Music and noise reach it only for a moment."""
CERTAIN_SHARE = 0.3
"""Sound is plainly a voice if this share of it is certain. Half of real speech or more is, and a
tenth of a murmur."""
_SURE_FRAMES = 5
"""A tenth of a second, which is less than the shortest word."""
_ONSET_FRAMES = 3
"""The model notices a word about this late."""
_FAINTEST_POWER = 10 ** (-35 / 10)
"""A frame this far under the peak of its run of speech is silence. The model's output stays high
through a short silence, so the level is checked too."""
_BACKGROUND_PERCENTILE = 5
"""The background is measured at this percentile, since even unbroken speech is silent that often.
"""
_SILENT_POWER = 1e-12
"""Digital silence: less power than 16-bit sound can hold."""
_ABOVE_BACKGROUND = 3
"""A frame of steady noise seldom has this many times the power of its quietest frames."""


@dataclass(frozen=True)
class Voice:
    """For each frame, whether it seems to be speech, and whether that is beyond doubt."""

    likely: Mask
    certain: Mask


def background_power(power: NDArray[np.float32]) -> float:
    """The room's own noise. The silence that fills a gap in the recording is left out."""
    sounding = power[power > _SILENT_POWER]
    return float(np.percentile(sounding, _BACKGROUND_PERCENTILE)) if len(sounding) else 0.0


class VoiceDetector:
    def __init__(self, model: Path) -> None:
        self._session = open_session(model)

    def listen(self, samples: Samples) -> Voice:
        power = frame_power(samples)
        steps = ((np.arange(len(power)) + 0.5) * FRAME_SAMPLES / _STEP_SAMPLES).astype(int)
        chances = self._chances(samples)[steps]
        likely, noise = np.zeros(len(power), bool), _ABOVE_BACKGROUND * background_power(power)
        for start, end in runs(chances >= _LIKELY):
            if np.count_nonzero(chances[start:end] >= _SURE) >= _SURE_FRAMES:
                run = slice(max(start - _ONSET_FRAMES, 0), end)
                # Speech may be barely louder than the noise, and is still speech.
                floor = min(noise, float(np.median(power[run])))
                likely[run] = power[run] > max(floor, power[run].max() * _FAINTEST_POWER)
        return Voice(likely, chances >= _CERTAIN)

    def _chances(self, samples: Samples) -> NDArray[np.float32]:
        padded = np.pad(samples, (_CONTEXT_SAMPLES, -len(samples) % _STEP_SAMPLES))
        steps = sliding_window_view(padded, _CONTEXT_SAMPLES + _STEP_SAMPLES)[::_STEP_SAMPLES]
        blank = np.zeros((1, 1, _STATE_SIZE), np.float32)
        chances = np.zeros(len(steps), np.float32)
        for start in range(0, len(steps), _RESTART_STEPS):
            part = slice(max(start - _LEAD_IN_STEPS, 0), start + _RESTART_STEPS)
            inputs = {"input": steps[part] * standard_gain(steps[part]), "h": blank, "c": blank}
            (heard,) = self._session.run(["speech_probs"], inputs)
            chances[part] = np.maximum(chances[part], heard.ravel())
        return chances
