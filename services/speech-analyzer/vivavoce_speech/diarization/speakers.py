"""Finding the main speaker's turns, and how much each other turn differs from that voice.

No voice embedding is made. To compare samples of speech, they are joined into one short sound, and
the segmentation model says who talks in each.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_common.media.audio import Samples
from vivavoce_speech.diarization.segmentation import LIKELY, STEP_SAMPLES, Segmenter, steps
from vivavoce_speech.diarization.turns import WINDOW_STEPS, Spool, Steps, Turn
from vivavoce_speech.runtime.sessions import Floats

_GAP_STEPS = steps(0.4)
"""With no pause between two samples, the model more often takes them for one speaker."""
_SAMPLE_STEPS, _REFERENCE_STEPS = steps(2.5), steps(5)
"""A comparison must fit in the model's 10 s, and longer references give fewer false alarms."""
_SCREENED_TOGETHER = (WINDOW_STEPS + _GAP_STEPS) // (_SAMPLE_STEPS + _GAP_STEPS) - 1
"""As many samples as fit in one pass, beside a reference and the pauses between them."""
_MOST_VOICES = 4
"""A limit on how many voices are tried as the main one, as each costs a pass over the turns."""
_PLACES = ((1 / 6, 0), (1 / 2, 1), (5 / 6, 0.5))
"""For each comparison, where its samples are taken in the main speaker's speech and in the turn,
from 0 to 1. Several places are used because a voice changes over time."""

_SPECTRUM_SAMPLES = 512
"""Bands of 31 Hz, narrow enough to show where a telephone line cuts the bass."""
_TINY = 1e-12


class MainSpeaker:
    """The voice that talks longest."""

    def __init__(self, turns: list[Turn], spool: Spool, segmenter: Segmenter) -> None:
        self._spool, self._segmenter = spool, segmenter
        own = self._largest_group(turns)
        self._speech = np.sort(np.concatenate([np.zeros(0, np.int64), *(t.alone for t in own)]))
        self.suspects = [turn for turn in turns if turn not in own or turn.is_lesser_speaker]
        """The turns that may be someone else's."""

    def differs(self, turn: Turn, by: float, slack_decibels: float = 0) -> bool:
        """Whether the turn differs from the main voice by at least `by`, on a scale from 0 to 1.

        The difference is the mean over several samples of the main voice. The answer is False if
        too little of the main speaker was heard to tell. The samples are equalised first, except
        for `slack_decibels` in each band.
        """
        speech = np.setdiff1d(self._speech, turn.alone)
        if len(speech) < _SAMPLE_STEPS:
            return False
        nearest = float(np.searchsorted(speech, turn.alone[0]) / len(speech))
        comparisons = [(nearest, 0.5), *_PLACES]
        spare = (1 - by) * len(comparisons)
        for place, own_place in comparisons:
            reference, sample = _equalised(
                self._sample(speech, place, _REFERENCE_STEPS),
                self._sample(turn.alone, own_place, _SAMPLE_STEPS),
                slack_decibels=slack_decibels,
            )
            (difference,) = _differences(self._segmenter, reference, [sample])
            if (spare := spare - (1 - difference)) < 0:
                return False
        return True

    def _largest_group(self, turns: list[Turn]) -> set[Turn]:
        largest: list[Turn] = []
        for _ in range(_MOST_VOICES):
            if _length(turns) <= _length(largest):
                break
            alike = self._alike(max(turns, key=lambda turn: len(turn.alone)), turns)
            largest = max(largest, alike, key=_length)
            turns = [turn for turn in turns if turn not in alike]
        return set(largest)

    def _alike(self, example: Turn, turns: list[Turn]) -> list[Turn]:
        reference = self._sample(example.alone, 0.5, _SAMPLE_STEPS)
        alike, others = [example], [turn for turn in turns if turn is not example]
        for first in range(0, len(others), _SCREENED_TOGETHER):
            batch = others[first : first + _SCREENED_TOGETHER]
            samples = [self._sample(turn.alone, 0.5, _SAMPLE_STEPS) for turn in batch]
            found = _differences(self._segmenter, reference, samples)
            alike += [turn for turn, by in zip(batch, found, strict=True) if by < LIKELY]
        return alike

    def _sample(self, speech: Steps, place: float, length: int) -> Samples:
        """Up to `length` steps of the speech: its first at a `place` of 0, and its last at 1."""
        first = round(place * max(len(speech) - length, 0))
        return self._spool.gather(speech[first : first + length])


def _length(turns: list[Turn]) -> int:
    return sum(len(turn.alone) for turn in turns)


def _differences(segmenter: Segmenter, reference: Samples, samples: list[Samples]) -> list[float]:
    """For each sample, the share of its speech that the reference's speaker did not say."""
    parts = [part / (part.std() + _TINY) for part in (reference, *samples)]
    spaced = [np.pad(part, (0, _GAP_STEPS * STEP_SAMPLES)) for part in parts]
    ends = np.cumsum([len(part) // STEP_SAMPLES for part in spaced])
    speakers = segmenter.activity(np.concatenate(spaced)).speakers
    known, *others = (
        talk.sum(axis=0) / (talk.sum() + _TINY) for talk in np.split(speakers, ends[:-1])
    )
    return [float(np.abs(known - other).sum() / 2) for other in others]


def _equalised(*samples: Samples, slack_decibels: float) -> list[Samples]:
    """The samples, filtered so that their spectra differ by no more than the slack.

    Otherwise the model takes another microphone, distance or background for another speaker.
    """
    spectra = [_spectrum(sample) for sample in samples]
    ceiling = np.min(spectra, axis=0) * 10 ** (slack_decibels / 10)
    filtered = []
    for sample, spectrum in zip(samples, spectra, strict=True):
        bins = np.fft.rfft(sample)
        bands = np.linspace(0, len(bins) - 1, len(ceiling))
        gains = np.interp(np.arange(len(bins)), bands, np.sqrt(np.minimum(ceiling / spectrum, 1)))
        filtered.append(np.fft.irfft(bins * gains, len(sample)).astype(np.float32))
    return filtered


def _spectrum(sample: Samples) -> Floats:
    """Each band's share of the power."""
    frames = sliding_window_view(sample, _SPECTRUM_SAMPLES)[:: _SPECTRUM_SAMPLES // 2]
    power = (np.abs(np.fft.rfft(frames * np.hanning(_SPECTRUM_SAMPLES))) ** 2).mean(axis=0)
    return np.asarray(power / (power.sum() + _TINY) + _TINY, np.float32)
