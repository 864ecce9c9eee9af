"""Finding smiles, and telling them from speech, grimaces and crying."""

import numpy as np

from vivavoce_face.signals import (
    CLEAR_MARGIN,
    RATE,
    Mask,
    Run,
    Signal,
    Signals,
    covered,
    median,
    runs,
    smooth,
    ticks,
)
from vivavoce_face.tracking.landmarks import SHUT_OPENING

# Our mesh understates a slight smile beside the reference's. These correct the shape's log-odds,
# and are fitted by `python -m benchmarks.face.calibrate`.
SMILE_GAIN = 0.8
SMILE_OFFSET = 0.46

SMILING = 0.5
HOLDING = 0.45
"""A smile is held while it stays above this. It is a little under `SMILING`, so that the mesh's
jitter does not interrupt a slight smile."""
HOLD_SECONDS = 0.5
"""How long a smile must be held. Saying "ee" also spreads the lips, but only for about half as
long. A word with rounded lips interrupts a smile for no longer than this."""
CORNER_RISE = 0.015
"""How far the lips' corners must rise, in eye spans. A smile lifts them by 0.02 to 0.09. Anger,
disgust and fear bare the teeth or stretch the lips without lifting the corners."""
FROWN = 0.6
"""Above this `brows_down`, a wide mouth is a grimace, unless the person's brows rest that low."""
TENSE_BROWS = 0.25
"""Anger and disgust lower the brows by more than this, and fear raises them."""
KNIT_BROWS = 0.25
"""If `inner_brows_up` exceeds `outer_brows_up` by this, the person may be crying. In a smile the
difference is under 0.1."""


def smile_strength(signals: Signals) -> Signal:
    """From 0 to 1. It is not relative to the resting face, so that a constant smile is seen."""
    corrected = SMILE_GAIN * log_odds(signals["smile"]) + SMILE_OFFSET
    return smooth(1 / (1 + np.exp(-corrected)), 3 / RATE)


def log_odds(shape: Signal) -> Signal:
    inside = shape.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(inside / (1 - inside)))


def read_smile(signals: Signals) -> Signal:
    """The smile's strength, and NaN where the mouth is drawn wide for another reason."""
    strength = smile_strength(signals)
    wide = strength >= HOLDING
    return np.where(
        wide & (_is_grimace(signals, strength, wide) | _is_crying(signals, wide)), np.nan, strength
    )


def narrows_eyes(signals: Signals) -> Mask:
    """Where a smile or a grimace may be what narrows the eyes."""
    wide = smile_strength(signals) >= HOLDING
    return wide & ~_is_crying(signals, wide)


def smiles(strength: Signal, margin: float = 1) -> list[Run]:
    """Stretches of smiling, each with at least one unbroken hold that is longer than a syllable."""
    joined = [
        (seen + start, seen + end)
        for seen, lost in runs(~np.isnan(strength), bridge=HOLD_SECONDS / 2)
        for start, end in runs(strength[seen:lost] >= SMILING, bridge=HOLD_SECONDS)
    ]
    holding = strength >= HOLDING * margin
    return [run for run in joined if runs(holding[slice(*run)], at_least=HOLD_SECONDS * margin)]


def _is_grimace(signals: Signals, strength: Signal, wide: Mask) -> Mask:
    """The corners stay as low as they are at this person's rest, or the brows come down.

    A slight smile hardly lifts the corners either, so it is told by its relaxed brows.
    """
    corners, brows, gap = signals["corners_below_nose"], signals["brows_down"], signals["lip_gap"]
    # An open jaw pulls the corners down, so the resting face is taken where the lips are closest.
    at_rest = ~wide & (gap <= (median(gap[~wide]) or 0))
    lowest = (median(corners[at_rest]) or np.inf) - CORNER_RISE
    frown = max(FROWN, median(brows[at_rest]) or 0)
    raised = signals["inner_brows_up"] + signals["outer_brows_up"]
    is_tense = np.maximum(brows, raised - (median(raised[at_rest]) or 0)) > TENSE_BROWS
    is_slight = ~is_tense & (strength < SMILING * CLEAR_MARGIN)
    signs = (corners > lowest) & ~is_slight, brows > frown
    grimaces = [run for run in runs(wide) if any(sign[slice(*run)].mean() > 0.5 for sign in signs)]
    # A syllable is too short to be judged, and is no smile in any case.
    held = covered(runs(wide, at_least=HOLD_SECONDS), len(wide))
    return held & covered(grimaces, len(wide))


def _is_crying(signals: Signals, wide: Mask) -> Mask:
    """The brows' inner ends rise above their outer ends, or the eyes stay shut.

    Shut eyes are a laugh where they come in a smile that began with open eyes.
    """
    inner, outer = (smooth(signals[f"{end}_brows_up"], HOLD_SECONDS) for end in ("inner", "outer"))
    crying = inner - outer > KNIT_BROWS
    for start, end in shut_eyes(signals):
        lead = (wide & ~crying)[max(0, start - ticks(HOLD_SECONDS)) : start]
        crying[start:end] |= not (start > 0 and lead.all())
    return crying


def shut_eyes(signals: Signals) -> list[Run]:
    """For longer than a blink."""
    return runs(signals["opening"] < SHUT_OPENING, 2 * HOLD_SECONDS, bridge=HOLD_SECONDS / 2)
