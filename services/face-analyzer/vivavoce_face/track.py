"""What was measured in a video: a row of numbers for each tick, and no pictures or landmarks."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from vivavoce_common.contracts.results import Span
from vivavoce_common.media.video import tick

RATE = 15
"""Ticks a second. A blink is shut for about 0.1 s, and lower rates step over some."""
LAST_FRAME_SECONDS = 1.0
"""How long the last frame counts for, when the sound runs on after it."""

Signal = NDArray[np.floating]
Mask = NDArray[np.bool_]


def ticks(seconds: float) -> int:
    return round(seconds * RATE)


class Track:
    """Signals by name. NaN means not measured. A frame stands until the next, as in a player."""

    def __init__(self, duration: float) -> None:
        self.duration = duration
        self.frames = 0
        """How many ticks had a frame of their own."""
        self._length = max(1, math.ceil(duration * RATE - 0.5))
        self._signals: dict[str, Signal] = {}
        self._latest = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> Signal:
        if name not in self._signals:
            self._signals[name] = np.full(self._length, np.nan, np.float32)
        return self._signals[name]

    @property
    def has_picture(self) -> Mask:
        return ~np.isnan(self["faces"])

    @property
    def has_face(self) -> Mask:
        return ~np.isnan(self["yaw"])

    def seconds(self, index: int) -> float:
        """When a tick starts. The one after the last starts at the video's end."""
        return round(self.duration if index >= self._length else index / RATE, 3)

    def index(self, time: float) -> int:
        """The tick that a time falls in; the one after the last for the video's end."""
        return self._length if time >= round(self.duration, 3) else tick(time, RATE)

    def add(self, time: float, values: dict[str, float]) -> None:
        """Record the next frame."""
        index = min(tick(time, RATE), self._length - 1)
        self._hold_until(index)
        for name, value in values.items():
            self[name][index] = value
        self._latest = index
        self.frames += 1

    def close(self) -> None:
        """Say that no more frames follow."""
        self._hold_until(self._latest + ticks(LAST_FRAME_SECONDS))

    def leave_out(self, gap: Span) -> None:
        """Erase every tick that touches a gap in the picture."""
        self.erase(slice(math.floor(gap.start * RATE), math.ceil(gap.end * RATE)))

    def erase(self, stretch: slice, keep: Collection[str] = ()) -> None:
        """Mark some ticks as not measured, in every signal but those to `keep`."""
        for name, signal in self._signals.items():
            if name not in keep:
                signal[stretch] = np.nan

    def _hold_until(self, index: int) -> None:
        if index > self._latest + 1:
            for signal in self._signals.values():
                signal[self._latest + 1 : index] = signal[self._latest]
            self["held"][self._latest + 1 : index] = 1
