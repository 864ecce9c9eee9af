"""Turning a picture that is sideways or upside down, with no tag to say so, by the face in it."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vivavoce_common.media.motion import Recent

Turn = NDArray[np.float64]

_TURNS = [np.linalg.matrix_power(np.array([[0.0, -1], [1, 0]]), count) for count in range(4)]
_FOUND, _SURE = 0.5, 0.9
"""The scores from which a face is there, and from which no other turn is tried."""
_BETTER = 0.2
"""A turn must score this much more than the present one, or a tilted head would flip it."""
_SOONEST_SECONDS, _WITH_FACE_SECONDS, _LATEST_SECONDS = 0.25, 4.0, 8.0
"""Between looks. With no face each costs four scores, so the wait doubles from the soonest."""
_CUT_LEVELS = 15
"""A mean change this large, and much larger than the last, is a cut or a camera that was turned."""
_CUT_STEPS = 3


class Orienter:
    """Keeps the turn under which the face is upright. It changes midway if a phone is turned."""

    def __init__(self) -> None:
        self._quarters = 0
        self._wait, self._looked_at = 0.0, -math.inf
        self._last_change = 0.0

    @property
    def is_turned(self) -> bool:
        return self._quarters != 0

    def turn(self, recent: Recent, score: Callable[[Turn], float]) -> Turn:
        """The turn for the newest frame. `score` rates the face in it under a turn."""
        time = recent[-1].time
        if self._is_cut(recent):
            self._wait = min(self._wait, _SOONEST_SECONDS)
        if time - self._looked_at >= self._wait:
            self._looked_at = time
            if self._look(score):
                self._wait = _WITH_FACE_SECONDS
            else:
                self._wait = min(max(2 * self._wait, _SOONEST_SECONDS), _LATEST_SECONDS)
        return _TURNS[self._quarters]

    def _look(self, score: Callable[[Turn], float]) -> bool:
        """Take the best turn. Gives whether it shows a face."""
        present = score(_TURNS[self._quarters])
        if present >= _SURE:
            return True
        best, quarters = max((score(_TURNS[n]), n) for n in range(4) if n != self._quarters)
        if best >= max(_FOUND, present + _BETTER):
            self._quarters = quarters
        return max(best, present) >= _FOUND

    def _is_cut(self, recent: Recent) -> bool:
        if len(recent) < 2 or recent[-1].size != recent[-2].size:
            return True
        change = float(np.abs(recent[-1].coarse - recent[-2].coarse).mean())
        last, self._last_change = self._last_change, change
        return change > max(_CUT_LEVELS, _CUT_STEPS * last)
