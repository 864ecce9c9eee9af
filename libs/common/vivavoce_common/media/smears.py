"""Finding a loss of packets that nothing reported, by how the picture behaves after a hole.

If the camera only paused, the picture jumps at the hole. If packets were lost, the decoder carries
on from the old picture, and the jump comes at the next keyframe.
"""

import math
import statistics
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vivavoce_common.media.coverage import Coverage
from vivavoce_common.media.dropouts import HOLE_SECONDS, ROUNDING_SECONDS, holes
from vivavoce_common.media.motion import Recent
from vivavoce_common.media.takes import DTX_SECONDS, Take

_VISIBLE_LEVELS = 12
"""A keyframe that changes no block by more had no smear to wipe."""
_OVER_ANY_STEP = 1.3
"""Motion seldom makes a step this many times the largest of the moments before."""
_SHARE_OF_HOLE = 0.6
"""Where a loss is likely, a keyframe's jump of this share of the one at the hole confirms it."""
_PAUSE_STEPS = 2.5
"""And where no keyframe comes, only a jump at the hole of this many usual steps refutes it."""


@dataclass(frozen=True)
class _Suspect:
    start: float
    is_likely: bool
    jump: float
    usual_step: float


class SmearDetector:
    """Watches the frames of one take."""

    def __init__(self, coverage: Coverage, start: float, take: Take) -> None:
        assert take.picture
        self._coverage, self._end = coverage, start + take.duration
        self._suspects: list[_Suspect] = []
        """The holes since the last keyframe."""
        self._holes: deque[tuple[float, float, bool]] = deque()
        # H.264's frame numbers show 15 losses in 16, so its other holes are mostly pauses.
        is_numbered = take.picture.codec == "h264"
        for low, high in holes(take.picture.times):
            in_sound_too = _is_shared(low, high, take)
            if in_sound_too or not is_numbered:
                self._holes.append((start + low, start + high, in_sound_too and not is_numbered))

    def see(self, recent: Recent, is_keyframe: bool) -> None:
        """Take in the newest frame."""
        now, passed = recent[-1].time, []
        while self._holes and self._holes[0][1] <= now + ROUNDING_SECONDS:
            passed.append(self._holes.popleft())
        if len(recent) < 2 or not (passed or (is_keyframe and self._suspects)):
            return
        *steps, jump = (later.change_since(earlier) for earlier, later in pairwise(recent))
        if not is_keyframe:
            usual = statistics.median(steps or [0])
            self._suspects += [_Suspect(low, likely, jump, usual) for low, _, likely in passed]
            return
        for suspect in self._suspects:
            least = _OVER_ANY_STEP * max([suspect.jump, *steps])
            least = _SHARE_OF_HOLE * suspect.jump if suspect.is_likely else least
            # A jump across another hole says nothing, so then only what was likely stands.
            is_wiped = max(least, _VISIBLE_LEVELS) < jump < math.inf
            if suspect.is_likely if passed else is_wiped:
                self._coverage.add_gap(suspect.start, now)
        self._suspects.clear()

    def close(self) -> None:
        """Say that no more frames follow."""
        for suspect in self._suspects:
            if suspect.is_likely and suspect.jump < _PAUSE_STEPS * suspect.usual_step:
                self._coverage.add_gap(suspect.start, self._end)


def _is_shared(low: float, high: float, take: Take) -> bool:
    """Whether a sound track lacks most of the same stretch as the picture."""
    for sound in take.sounds:
        times, least = sound.times, DTX_SECONDS if sound.codec == "opus" else HOLE_SECONDS
        if times[0] < high and low < times[-1]:
            inside = times[np.searchsorted(times, low) : np.searchsorted(times, high)]
            if np.diff([low, *inside, high]).max() >= max(least, (high - low) / 2):
                return True
    return False
