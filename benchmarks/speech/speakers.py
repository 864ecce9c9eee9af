"""Native and second-language English: clean, in noise, and as a telephone carries it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from benchmarks.speech.answers import Clip, clips
from tests.support.sounds import RATE, noise, read, silence, write
from vivavoce_common.media.audio import Samples

_GAP_SECONDS = 0.7
_NOISE_DECIBELS = 10
_TELEPHONE_HZ = (300, 3400)
_MU = 255


@dataclass(frozen=True)
class Speaker:
    name: str
    group: str
    parts: list[Clip]
    held_out: bool = True
    """No threshold was chosen on this speaker, unless they are native. The peer hears these."""

    @property
    def reference(self):
        return " ".join(part.reference for part in self.parts)

    def recording(self, condition, folder):
        sounds = [np.append(read(part.path), silence(_GAP_SECONDS)) for part in self.parts]
        path = folder / f"{self.name}-{condition}.wav"
        write(path, *map(CONDITIONS[condition], sounds))
        return Clip(path, self.reference, sum(map(len, sounds)) / RATE)


def speakers():
    """Each native corpus as one answer, and then each second-language speaker."""
    native = [clip for clip in clips("en") if clip.path.parent.name == "speech"]
    corpora = groupby(native, lambda clip: clip.path.name[:3].lower())
    learners = [
        Speaker(clip.path.stem, "women" if "_f_" in clip.path.name else "men", [clip])
        for clip in clips("en", "accents")
    ]
    return [
        *(Speaker(name, "native", list(parts)) for name, parts in corpora),
        *(replace(each, held_out=at % 3 == 1) for at, each in enumerate(learners)),
    ]


def noisy(sound):
    """Pink noise, 10 dB under the recording."""
    level = sound.std() * 10 ** (-_NOISE_DECIBELS / 20)
    return sound + noise(len(sound) / RATE, level, slope=0.5)


def telephone(sound):
    """300 to 3,400 Hz, sampled at 8 kHz in 8-bit mu-law."""
    narrow = _band(sound)[::2]
    peak = np.abs(narrow).max()
    levels = np.rint(127 * np.log1p(_MU * np.abs(narrow) / peak) / np.log1p(_MU))
    stuffed = np.zeros_like(sound)
    stuffed[::2] = np.sign(narrow) * np.expm1(levels / 127 * np.log1p(_MU)) / _MU
    return _band(stuffed)


def _band(sound):
    hertz = np.fft.rfftfreq(len(sound), 1 / RATE)
    inside = (hertz >= _TELEPHONE_HZ[0]) & (hertz <= _TELEPHONE_HZ[1])
    return np.fft.irfft(np.fft.rfft(sound) * inside, len(sound)).astype(np.float32)


CONDITIONS: dict[str, Callable[[Samples], Samples]] = {
    "clean": np.asarray,
    "noisy": noisy,
    "telephone": telephone,
}
