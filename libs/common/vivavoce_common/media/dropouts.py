"""Where a picture is missing: the camera sent nothing, or its packets are known to be lost.

After a loss the decoder paints changes onto the wrong picture until the next keyframe, so that
stretch is missing too.
"""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vivavoce_common.media.clock import Times
from vivavoce_common.media.coverage import Coverage
from vivavoce_common.media.takes import Take

STALL_SECONDS = 0.9
"""A busy browser holds a frame for less, and a camera opens within this of the microphone."""
HOLE_SECONDS = 0.2
"""A shorter hole is a few dropped frames."""
ROUNDING_SECONDS = 0.002
_HOLE_STEPS = 2.5
"""A hole is this many times the steps around it, so a low but steady rate has none."""
_SLOWEST_STEP_SECONDS = 2.5
"""Of a steady rate. With `_HOLE_STEPS`, any wait of over about six seconds is a hole."""
_AROUND_STEPS = 5
_SKIPPED_SECONDS = 0.5
"""Longer than any run of frames that the decoder is told to skip."""


class DropoutDetector:
    """Watches the frames of one take."""

    def __init__(self, coverage: Coverage, start: float, take: Take) -> None:
        assert take.picture
        self._coverage, self._start, self._end = coverage, start, start + take.duration
        self._times = start + take.picture.times
        steps = _usual_steps(self._times)
        self._last_step = float(steps[-1]) if len(steps) else 0.0
        for low, high in holes(self._times):
            if high - low >= STALL_SECONDS:
                coverage.add_gap(low + steps[np.searchsorted(self._times, high) - 1], high)
        self._losses = deque(sorted(start + time for time in take.picture.after_losses))
        self._last: float | None = None
        self._smeared_since = None if take.picture.starts_on_keyframe else start

    def lose(self) -> None:
        """Say that a packet did not decode."""
        if self._smeared_since is None:
            self._smeared_since = self._start if self._last is None else self._last

    def accepts(self, time: float, is_keyframe: bool, is_corrupt: bool) -> bool:
        """Take in each decoded frame. Gives whether it shows what the camera saw."""
        while self._losses and self._losses[0] <= time + ROUNDING_SECONDS:
            self._losses.popleft()
            self.lose()
        if is_corrupt:
            self.lose()
        elif is_keyframe and self._smeared_since is not None:
            self._add_loss(self._smeared_since, time)
            self._smeared_since = None
        if self._smeared_since is not None:
            return False
        if self._last is None and time - self._start >= STALL_SECONDS:
            self._coverage.add_gap(self._start, time)
        elif self._last is not None and self._gave_no_frames(self._last, time):
            self._add_loss(self._last, time)
        self._last = time
        return True

    def close(self) -> float:
        """Say that no more frames follow. Gives the time up to which the last one stands."""
        last = self._start if self._last is None else self._last
        if self._smeared_since is not None:
            self._add_loss(self._smeared_since, self._end)
            return self._smeared_since
        if self._end - last >= max(STALL_SECONDS, _HOLE_STEPS * self._last_step):
            self._coverage.add_gap(last + self._last_step, self._end)
            return last + self._last_step
        return self._end

    def _gave_no_frames(self, last: float, time: float) -> bool:
        """Whether there were packets between two frames: HEVC's decoder hides its smears."""
        if time - last < _SKIPPED_SECONDS:
            return False
        low, high = np.searchsorted(self._times, [last + ROUNDING_SECONDS, time - ROUNDING_SECONDS])
        return bool(high > low)

    def _add_loss(self, start: float, end: float) -> None:
        if end - start >= HOLE_SECONDS:
            self._coverage.add_gap(start, end)


def holes(times: Times) -> list[tuple[float, float]]:
    """The times of the packets before and after each hole."""
    least = np.maximum(_HOLE_STEPS * _usual_steps(times), HOLE_SECONDS)
    return [(float(times[n]), float(times[n + 1])) for n in np.flatnonzero(np.diff(times) >= least)]


def _usual_steps(times: Times) -> Times:
    """For each step between packets, the median of those around it."""
    steps = np.diff(times)
    if len(steps) < _AROUND_STEPS:
        return np.full(len(steps), steps.min(initial=_SLOWEST_STEP_SECONDS))
    around = sliding_window_view(np.pad(steps, _AROUND_STEPS // 2, "reflect"), _AROUND_STEPS)
    return np.minimum(np.median(around, axis=1), _SLOWEST_STEP_SECONDS)
