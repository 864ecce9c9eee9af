"""Smiles, told from the shapes that a mouth passes through in speech."""

import numpy as np

from vivavoce_face.reading.series import Run, runs, smooth
from vivavoce_face.track import Signal, Track

SMILING = 0.5
HOLD_SECONDS = 0.5
"""Saying "ee" spreads the lips as a smile does, but a syllable is over in about half of this."""
BRIDGE_SECONDS = 0.5
"""A word with rounded lips interrupts a smile for about this long."""
BLUR_SECONDS = 0.2
"""A smile goes on over a few frames in which the face was lost, and no more."""


def smile_strength(track: Track) -> Signal:
    """From 0 to 1. Not set against the person's rest, so that a smile held throughout is seen."""
    return smooth(track["smile"], 0.2)


def smiles(strength: Signal) -> list[Run]:
    """Stretches of smiling, each with at least one unbroken hold that is longer than a syllable."""
    joined = [
        (seen + start, seen + end)
        for seen, lost in runs(~np.isnan(strength), bridge=BLUR_SECONDS)
        for start, end in runs(strength[seen:lost] >= SMILING, bridge=BRIDGE_SECONDS)
    ]
    return [run for run in joined if runs(strength[slice(*run)] >= SMILING, at_least=HOLD_SECONDS)]
