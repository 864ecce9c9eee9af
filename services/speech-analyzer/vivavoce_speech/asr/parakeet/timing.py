"""Forced alignment of Parakeet's words with the sound.

The transducer writes a token up to a few tenths of a second early or late. So the words are aligned
by a hidden Markov model, whose states are each word's sounds in turn, with an optional pause after
each word. The tokens' times keep the alignment from straying far. All costs are negative log
probabilities.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vivavoce_speech.asr.interface import LONGEST_STOP_FRAMES, PlacedWord, uncovered
from vivavoce_speech.asr.parakeet import sounds
from vivavoce_speech.audio.masks import Mask, bridged, runs
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.windows import FRAME_SAMPLES, MARGIN_FRAMES

Table = NDArray[np.float64]

_PAUSE = -1
_VOWEL_STATES = 3
"""A vowel lasts about three times as long as a consonant."""
_LAG_FRAMES = 2
"""On average, a token comes this long after its sound."""
_SPREAD_FRAMES = 4
"""A word's start or end costs 1 for each such distance that it lies from its token's time."""
_HURRIED_FRAMES, _HURRIED_SPREAD_FRAMES = 150, 20
"""Where speech is cut off, the model writes the words of the last 3 s earlier and earlier, to make
room for the rest of the sentence. So those words may lie further after their tokens."""
_SOUND_WEIGHT = 0.4
"""Neighbouring frames are strongly correlated, so each one's evidence gets less than full weight.
"""
_MISFIT_COST = 4
"""The cost of skipping a letter that is not pronounced, and of giving a word a frame that lies in a
long silence or in speech that belongs to no word."""
_VOICED_PAUSE_COST = 1
_ONSET_FRAMES, _TAIL_FRAMES = 12, 30
"""Speech that starts this long before a phrase's first token, or goes on this long after a token,
belongs to no word. It is a filler, or words that were missed."""
_LEAST_CHANCE = 1e-100


def place(drafted: list[PlacedWord], speech: Speech, heard: NDArray[np.intp]) -> list[PlacedWord]:
    """Give each word the frames of the window in which it was said.

    The `drafted` words have their tokens' times, which count only the frames that the encoder
    `heard`. If no sound is left for the last words, they were not said, and are dropped.
    """
    if not drafted:
        return []
    drafted = [replace(word, start=max(word.start - _LAG_FRAMES, 0)) for word in drafted]
    kinds, firsts, pauses = [_PAUSE], [], []
    for word in drafted:
        firsts.append(len(kinds))
        for kind in sounds.spelt(word.text):
            kinds += [kind] * (_VOWEL_STATES if kind == sounds.VOWEL else 1)
        pauses.append(len(kinds))
        kinds.append(_PAUSE)

    voiced = speech.voice.likely[heard]
    starts, ends = np.array([(word.start, word.end - _LAG_FRAMES) for word in drafted]).T
    entering = np.ones((len(heard), len(kinds)))
    entering[:, firsts] = _nearness(starts, voiced)
    entering[:, pauses] = _nearness(ends, voiced)
    skipping = np.full(len(kinds), np.exp(-_MISFIT_COST))
    skipping[pauses], skipping[firsts] = 1, 0
    fitting = np.exp(_frame_scores(drafted, speech, heard))[:, kinds]
    # The alignment may end before the last words. Each state that it leaves out has the probability
    # that its word is wrong.
    doubts = np.ones(len(kinds))
    for word, first, pause in zip(drafted, firsts, pauses, strict=True):
        doubts[first:pause] = 1 - word.confidence
    ending = np.append(doubts[:0:-1].cumprod()[::-1], 1)
    left = _leaving_frames(fitting, entering + _LEAST_CHANCE, skipping, ending)

    placed, free = [], 0
    for word, first, pause in zip(drafted, firsts, pauses, strict=True):
        if (start := max(left[first - 1], free)) >= len(heard):
            break
        free = max(left[pause - 1], start + 1)
        placed.append(replace(word, start=int(heard[start]), end=int(heard[free - 1]) + 1))
    return placed


def _nearness(tokens: NDArray[np.intp], voiced: Mask) -> Table:
    """Frames by tokens: how likely the frame is to be the token's true time, up to 1."""
    behind = np.arange(len(voiced))[:, None] - tokens
    hurry = np.clip(1 - (len(voiced) - tokens) / _HURRIED_FRAMES, 0, 1)
    slack = _HURRIED_SPREAD_FRAMES * hurry * voiced[-MARGIN_FRAMES:].any()
    return np.asarray(np.exp(-np.abs(behind) / (_SPREAD_FRAMES + slack * (behind > 0))))


def _frame_scores(drafted: list[PlacedWord], speech: Speech, heard: NDArray[np.intp]) -> Table:
    """How well each frame fits each kind of sound and, in the last column, a pause."""
    voiced = speech.voice.likely[heard]
    phrases = bridged(speech.voice.likely, LONGEST_STOP_FRAMES)[heard]
    costs = _MISFIT_COST * (~phrases | _wordless(drafted, phrases))
    fits = sounds.fits(speech.samples.reshape(-1, FRAME_SAMPLES)[heard], voiced)
    return np.column_stack([_SOUND_WEIGHT * fits - costs[:, None], -_VOICED_PAUSE_COST * voiced])


def _wordless(drafted: list[PlacedWord], phrases: Mask) -> Mask:
    """The frames of speech that lie too far from any token to belong to a word."""
    wordless = np.zeros_like(phrases)
    for start, end in runs(phrases & uncovered(drafted, len(phrases))):
        has_word = start > 0 and phrases[start - 1]
        is_cut = end > len(phrases) - MARGIN_FRAMES
        wordless[start:end] = end - start >= (_TAIL_FRAMES if has_word or is_cut else _ONSET_FRAMES)
    return wordless


def _leaving_frames(fitting: Table, entering: Table, skipping: Table, ending: Table) -> list[int]:
    """For each state, the median frame at which it is left, by the forward-backward algorithm.

    At each frame the path stays in its state, moves to the next, or skips one. `entering` weighs
    arriving in a state, `skipping` weighs passing over it, and `ending` weighs its being the last.
    """
    frames, states = fitting.shape
    chances, forward = np.zeros_like(fitting), np.eye(1, states)[0]
    for frame in range(frames):
        arriving = np.zeros(states)
        arriving[1:] = forward[:-1]
        arriving[2:] += forward[:-2] * skipping[1:-1]
        forward = _scaled((forward + arriving * entering[frame]) * fitting[frame])
        chances[frame] = forward
    backward = _scaled(ending)
    for frame in reversed(range(frames)):
        chances[frame] *= backward
        backward *= fitting[frame]
        entered = backward * entering[frame]
        backward[:-1] += entered[1:]
        backward[:-2] += entered[2:] * skipping[1:-1]
        backward = _scaled(backward)
    up_to = chances.cumsum(axis=1)
    return [int(count) for count in (up_to > up_to[:, -1:] / 2).sum(axis=0)]


def _scaled(chances: Table) -> Table:
    """The chances scaled to a sum of 1, and kept from underflowing to zero."""
    return np.asarray(chances / chances.sum() + _LEAST_CHANCE)
