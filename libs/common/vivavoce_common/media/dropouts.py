"""Where a picture is missing: the camera sent nothing, or its packets were lost.

After a loss the decoder paints changes onto the wrong picture until the next keyframe, so that
stretch is missing too. After a stall it does not. Only some decoders report a loss, so it is also
told by a hole in the sound at the same time, and by how the picture behaves.
"""

from bisect import bisect_right
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_common.media.clock import Times
from vivavoce_common.media.coverage import Coverage
from vivavoce_common.media.motion import Recent
from vivavoce_common.media.takes import Take

STALL_SECONDS = 0.9
"""A busy browser holds a frame for less, and a camera opens within this of the microphone."""
_HOLE_SECONDS = 0.2
"""A shorter hole is a few dropped frames."""
_HOLE_STEPS = 2.5
"""A hole is this many times the steps around it, so a low but steady rate has none."""
_SLOWEST_STEP_SECONDS = 2.5
"""Of a steady rate. With `_HOLE_STEPS`, any wait of over about six seconds is a hole."""
_AROUND_STEPS = 5
_TOGETHER_SECONDS = 0.5
"""A lost chunk takes at least this from sound and picture, which are stored within this in time."""
_SMEAR_LEVELS, _SMEAR_STEPS = 12, 3
"""A keyframe that changes a block by this much, and by this many times any step, wiped a smear."""
_CUT_LEVELS = 20
"""A keyframe that changes the whole picture by this much on average shows a new scene."""


class DropoutDetector:
    """Watches the frames of one take."""

    def __init__(self, coverage: Coverage, start: float, take: Take) -> None:
        assert take.picture
        self._coverage, self._start, self._end = coverage, start, start + take.duration
        times = start + take.picture.times
        steps = _usual_steps(times)
        self._last_step = float(steps[-1]) if len(steps) else 0.0
        self._holes = _holes(times, steps)
        self._lost = [
            hole for hole in self._holes if _is_shared(hole, [start + s.times for s in take.sounds])
        ]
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
        while self._lost and self._lost[0][1] <= time + 1e-3:
            self._lost.pop(0)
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
        self._last = time
        return True

    def see(self, recent: Recent, is_keyframe: bool) -> None:
        """Take in the newest sampled frame, to find a loss that nothing reported."""
        if len(recent) < 2:
            return
        before, now = recent[-2], recent[-1]
        hole = None
        while self._holes and self._holes[0][1] <= now.time + 1e-3:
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


def _is_shared(hole: tuple[float, float], sounds: list[Times]) -> bool:
    """Whether a sound track lacks most of the same stretch."""
    low, high = hole
    for times in sounds:
        if high - low >= _TOGETHER_SECONDS and len(times) and times[0] < high and low < times[-1]:
            inside = times[np.searchsorted(times, low) : np.searchsorted(times, high)]
            if np.diff([low, *inside, high]).max() >= max(_TOGETHER_SECONDS, (high - low) / 2):
                return True
    return False


def _wipes_smear(recent: Recent, across_hole: float) -> bool:
    """After a stall the picture jumps at the hole, and after a loss at the next keyframe."""
    *steps, jump = (later.change_since(earlier) for earlier, later in pairwise(recent))
    before, now = recent[-2], recent[-1]
    usual = float(np.median(steps)) if steps else 0.0
    return (
        before.size == now.size
        and jump > max(_SMEAR_LEVELS, _SMEAR_STEPS * usual, 1.5 * across_hole)
        and float(np.abs(now.coarse - before.coarse).mean()) < _CUT_LEVELS
    )
