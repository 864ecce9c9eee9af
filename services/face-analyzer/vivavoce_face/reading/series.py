"""Operations on signals, where NaN marks what was not measured."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_face.track import RATE, Mask, Signal, ticks

Run = tuple[int, int]
"""The first tick, and the one after the last."""


def runs(mask: Mask, at_least: float = 0, bridge: float = 0) -> list[Run]:
    """The true stretches, joined over gaps of up to `bridge` seconds, that last `at_least`."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    joined: list[Run] = []
    for start, end in edges.tolist():
        if joined and (start - joined[-1][1]) / RATE <= bridge:
            start = joined.pop()[0]
        joined.append((start, end))
    return [(start, end) for start, end in joined if end - start >= ticks(at_least)]


def within(stretches: list[Run], mask: Mask, at_least: float = 0) -> list[Run]:
    """The stretches, cut where the mask is false. A piece is kept if it lasts `at_least`."""
    return [
        (start + first, start + last)
        for start, end in stretches
        for first, last in runs(mask[start:end], 0 if mask[start:end].all() else at_least)
    ]


def covered(stretches: list[Run], length: int) -> Mask:
    mask = np.zeros(length, bool)
    for start, end in stretches:
        mask[start:end] = True
    return mask


def windows(signal: Signal, seconds: float, beyond: float = np.nan) -> Signal:
    """For each tick, the values of about that many seconds centred on it."""
    reach = ticks(seconds) // 2
    return sliding_window_view(np.pad(signal, reach, constant_values=beyond), 2 * reach + 1)


def smooth(signal: Signal, seconds: float) -> Signal:
    """The running median, which keeps a step sharp and drops what lasts under half the window."""
    ordered = np.sort(windows(signal, seconds), axis=1)
    known = np.count_nonzero(~np.isnan(ordered), axis=1)
    rows = np.arange(len(signal))
    middle = (ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2
    return np.where(np.isnan(signal), np.nan, middle)


def median(signal: Signal) -> float | None:
    known = signal[~np.isnan(signal)]
    return float(np.median(known)) if len(known) else None
