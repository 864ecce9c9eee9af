"""Where a picture is missing: the camera sent nothing, or its packets were lost.

After a loss the decoder paints changes onto the wrong picture until the next keyframe, so that
stretch is missing too. After a stall it does not. Only some decoders report a loss, so it is also
told by the survey, by a hole in the sound at the same time, and by how the picture behaves.
"""

import math
from bisect import bisect_right
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_common.media.clock import Times
from vivavoce_common.media.coverage import Coverage
from vivavoce_common.media.motion import Recent
from vivavoce_common.media.takes import DTX_SECONDS, Take

STALL_SECONDS = 0.9
"""A busy browser holds a frame for less, and a camera opens within this of the microphone."""
_HOLE_SECONDS = 0.2
"""A shorter hole is a few dropped frames."""
_HOLE_STEPS = 2.5
"""A hole is this many times the steps around it, so a low but steady rate has none."""
_SLOWEST_STEP_SECONDS = 2.5
"""Of a steady rate. With `_HOLE_STEPS`, any wait of over about six seconds is a hole."""
_AROUND_STEPS = 5
_WITHHELD_SECONDS = 0.5
"""Longer than any run of frames that the decoder is told to skip."""
_ROUNDING_SECONDS = 0.002
_SMEAR_LEVELS, _SMEAR_STEPS = 12, 1.3
"""A keyframe that changes a block by this much, and by this many times any step, wiped a smear."""


class DropoutDetector:
    """Watches the frames of one take."""

    def __init__(self, coverage: Coverage, start: float, take: Take) -> None:
        assert take.picture
        self._coverage, self._start, self._end = coverage, start, start + take.duration
        self._times = times = start + take.picture.times
        steps = _usual_steps(times)
        self._last_step = float(steps[-1]) if len(steps) else 0.0
        self._holes = _holes(times, steps)
        shared = [high for low, high in self._holes if _is_shared(low - start, high - start, take)]
        self._losses = sorted(shared + [start + time for time in take.picture.after_losses])
        """The times from which the picture is known to be smeared."""
        self._is_numbered = take.picture.codec == "h264"
        for low, high in self._holes:
            if high - low >= STALL_SECONDS:
                coverage.add_gap(low + steps[bisect_right(times, low) - 1], high)
        self._last: float | None = None
        self._smeared_since = None if take.picture.starts_on_keyframe else start
        self._suspect: tuple[float, float] | None = None
        """The first hole since the last keyframe, and how far the picture moved across it."""

    def lose(self) -> None:
        """Say that a packet did not decode."""
        if self._smeared_since is None:
            self._smeared_since = self._start if self._last is None else self._last

    def accepts(self, time: float, is_keyframe: bool, is_corrupt: bool) -> bool:
        """Take in each decoded frame. Gives whether it shows what the camera saw."""
        while self._losses and self._losses[0] <= time + _ROUNDING_SECONDS:
            self._losses.pop(0)
            self.lose()
        if is_corrupt:
            self.lose()
        elif is_keyframe and self._smeared_since is not None:
            self._add_loss(self._smeared_since, time)
            self._smeared_since = self._suspect = None
        if self._smeared_since is not None:
            return False
        if self._last is None and time - self._start >= STALL_SECONDS:
            self._coverage.add_gap(self._start, time)
        elif self._last is not None and self._were_withheld(self._last, time):
            self._add_loss(self._last, time)
        self._last = time
        return True

    def see(self, recent: Recent, is_keyframe: bool) -> None:
        """Take in the newest sampled frame, to find a loss that nothing reported."""
        if len(recent) < 2 or self._is_numbered:
            return
        before, now = recent[-2], recent[-1]
        hole = None
        while self._holes and self._holes[0][1] <= now.time + _ROUNDING_SECONDS:
            hole = self._holes.pop(0)
        if is_keyframe:
            if self._suspect and not hole and _wipes_smear(recent, self._suspect[1]):
                self._add_loss(self._suspect[0], now.time)
            self._suspect = None
        elif hole:
            since, across = self._suspect or (hole[0], 0.0)
            self._suspect = since, max(across, now.change_since(before))

    def close(self) -> float:
        """Say that no more frames follow. Gives the time up to which the last one stands."""
        last = self._start if self._last is None else self._last
        if self._smeared_since is not None:
            self._add_loss(self._smeared_since, self._end)
        elif self._end - last >= max(STALL_SECONDS, _HOLE_STEPS * self._last_step):
            self._coverage.add_gap(last + self._last_step, self._end)
            return last + self._last_step
        return self._end

    def _were_withheld(self, last: float, time: float) -> bool:
        """Whether packets between two frames gave none, as HEVC's decoder does after a loss."""
        if time - last < _WITHHELD_SECONDS:
            return False
        low, high = np.searchsorted(
            self._times, [last + _ROUNDING_SECONDS, time - _ROUNDING_SECONDS]
        )
        return bool(high > low)

    def _add_loss(self, start: float, end: float) -> None:
        if end - start >= _HOLE_SECONDS:
            self._coverage.add_gap(start, end)


def _usual_steps(times: Times) -> Times:
    """For each step between packets, the median of those around it."""
    steps = np.diff(times)
    if len(steps) < _AROUND_STEPS:
        return np.full(len(steps), min(steps.min(initial=np.inf), _SLOWEST_STEP_SECONDS))
    around = sliding_window_view(np.pad(steps, _AROUND_STEPS // 2, "wrap"), _AROUND_STEPS)
    return np.minimum(np.median(around, axis=1), _SLOWEST_STEP_SECONDS)


def _holes(times: Times, usual_steps: Times) -> list[tuple[float, float]]:
    """The times of the packets before and after each hole."""
    long = np.flatnonzero(np.diff(times) >= np.maximum(_HOLE_STEPS * usual_steps, _HOLE_SECONDS))
    return [(float(times[index]), float(times[index + 1])) for index in long]


def _is_shared(low: float, high: float, take: Take) -> bool:
    """Whether a sound track lacks most of the same stretch as the picture."""
    for sound in take.sounds:
        times, least = sound.times, DTX_SECONDS if sound.codec == "opus" else _HOLE_SECONDS
        if times[0] < high and low < times[-1]:
            inside = times[np.searchsorted(times, low) : np.searchsorted(times, high)]
            if np.diff([low, *inside, high]).max() >= max(least, (high - low) / 2):
                return True
    return False


def _wipes_smear(recent: Recent, across_hole: float) -> bool:
    """After a stall the picture jumps at the hole, and after a loss at the next keyframe."""
    *steps, jump = (later.change_since(earlier) for earlier, later in pairwise(recent))
    return max(_SMEAR_LEVELS, _SMEAR_STEPS * max([across_hole, *steps])) < jump < math.inf
