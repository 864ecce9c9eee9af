"""Telling a frozen picture from a person who sits very still.

A frozen picture does not decode to the same pixels in every frame: the encoder sharpens it for a
while, and again after each keyframe. But many of its frames are near repeats, which is rare with a
live sensor's noise. It also never drifts, whereas even a still person slowly moves.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vivavoce_common.media.motion import Levels, RecentThumbnails, Thumbnail, largest_change

FREEZE_SECONDS = 1.2
"""The shortest freeze. A picture that changes once a second only has a low frame rate."""
_REPEAT_LEVELS, _REPEAT_SHARE = 4, 0.25
"""A frame repeats the last if no pixel changed by more than `_REPEAT_LEVELS`, and at most
`_REPEAT_SHARE` of them changed at all."""
_REPEATED_SECONDS = 0.7
"""A freeze must hold this many seconds of repeats. Heavy compression alone causes fewer."""
_SHARPENING_SECONDS = 1.0
"""The longest that an encoder was seen to work on a frozen picture between two repeats."""
_DRIFT_LEVELS, _KEYFRAME_LEVELS = 6, 14
"""The most that a block of a frozen picture changes through sharpening, and at a new keyframe."""
LONG_SECONDS = 3.0
"""If a still stretch ends in a slow change, the person moved and the camera did not freeze. It
counts as a freeze only if it lasted this long, which is longer than a person keeps still."""
_LEAP_LEVELS, _LEAP_SHARE = 16, 0.02
"""After a freeze the picture leaps: over `_LEAP_SHARE` of it changes by over `_LEAP_LEVELS`. A
blink changes less."""
_FULL_CONTRAST_LEVELS, _LEAST_CONTRAST = 200, 0.35
"""The contrast of a well-lit picture. Thresholds shrink with a lower contrast, but only down to
`_LEAST_CONTRAST` times their value, because the codec's noise does not shrink."""


@dataclass
class _StillStretch:
    """A stretch with repeats, in which the picture has stayed close to `anchor`."""

    start: float
    stopped_abruptly: bool
    """Whether it began in the middle of a movement, more abruptly than a person can stop."""
    anchor: Levels
    repeated: float = 0.0
    """The seconds of repeated frames in it."""


class FreezeDetector:
    """Finds the freezes in one section, or in one region of its picture."""

    def __init__(
        self, report: Callable[[float, float], None], least_seconds: float = FREEZE_SECONDS
    ) -> None:
        """`report` is given the start and the end of each freeze that lasts `least_seconds`."""
        self._on_freeze, self._least_seconds = report, least_seconds
        self._loose: _StillStretch | None = None
        """The current still stretch, allowing as much change as a keyframe makes. It is a freeze
        only if it ends in a leap, or if it began abruptly and lasts until the picture ends."""
        self._tight: _StillStretch | None = None
        """The latest part of that stretch in which nothing drifted."""
        self._last_repeat = 0.0
        self._first: Thumbnail | None = None

    def see(self, recent: RecentThumbnails, is_keyframe: bool) -> bool:
        """Whether the newest frame repeats the one before. Call it for every sampled frame."""
        if len(recent) < 2:
            self._first = recent[0]
            return False
        before, now = recent[-2], recent[-1]
        if before.size != now.size:
            self.close(now.time)
            return False
        self._follow(before, now, is_keyframe)
        if not _is_repeat(before, now):
            return False
        self._tight = self._tight or _StillStretch(*_still_since(recent, self._first), now.fine)
        self._loose = self._loose or _StillStretch(
            self._tight.start, self._tight.stopped_abruptly, now.fine
        )
        self._last_repeat = now.time
        for stretch in (self._loose, self._tight):
            stretch.repeated += now.time - before.time
        return True

    def close(self, end: float) -> None:
        """Report any freeze in progress. Call it when the picture ends or changes its size."""
        if self._loose and self._loose.stopped_abruptly:
            self._report(self._loose, end, FREEZE_SECONDS, _REPEATED_SECONDS / 3)
        self._release(end)

    def _release(self, end: float, least_seconds: float = FREEZE_SECONDS) -> None:
        self._report(self._tight, end, least_seconds, _REPEATED_SECONDS)
        self._loose = self._tight = None

    def _follow(self, before: Thumbnail, now: Thumbnail, is_keyframe: bool) -> None:
        if not self._loose:
            return
        drift = _DRIFT_LEVELS * _contrast(now)
        is_sudden = largest_change(before.fine, now.fine) > drift
        least_seconds = FREEZE_SECONDS if is_sudden else LONG_SECONDS
        if largest_change(self._loose.anchor, now.fine) > _KEYFRAME_LEVELS * _contrast(now):
            if np.mean(np.abs(now.fine - before.fine) > _LEAP_LEVELS) > _LEAP_SHARE:
                self._report(self._loose, now.time, FREEZE_SECONDS, _REPEATED_SECONDS / 2)
            self._release(now.time, least_seconds)
        elif before.time - self._last_repeat > _SHARPENING_SECONDS:
            self._release(self._last_repeat)
        elif self._tight and is_keyframe:
            self._tight.anchor = now.fine
        elif self._tight and largest_change(self._tight.anchor, now.fine) > drift:
            self._report(self._tight, now.time, least_seconds, _REPEATED_SECONDS)
            self._tight = None

    def _report(
        self, stretch: _StillStretch | None, end: float, seconds: float, repeated: float
    ) -> None:
        seconds = max(seconds, self._least_seconds)
        if stretch and end - stretch.start >= seconds and stretch.repeated >= repeated:
            self._on_freeze(stretch.start, end)


def _contrast(thumbnail: Thumbnail) -> float:
    """The factor for the thresholds, since the same motion changes a dim picture less."""
    return min(max(thumbnail.contrast / _FULL_CONTRAST_LEVELS, _LEAST_CONTRAST), 1)


def _is_repeat(before: Thumbnail, now: Thumbnail) -> bool:
    def is_same(one: Levels, other: Levels) -> bool:
        change = np.abs(one - other)
        # The first test is the cheapest, and nearly every live frame fails it.
        return bool(
            (most := change.max()) <= _REPEAT_LEVELS
            and most <= round(_REPEAT_LEVELS * _contrast(now))
            and np.count_nonzero(change) <= _REPEAT_SHARE * change.size
        )

    return (
        is_same(before.coarse, now.coarse) and not now.is_blank and is_same(before.fine, now.fine)
    )


def _still_since(recent: RecentThumbnails, first: Thumbnail | None) -> tuple[float, bool]:
    """When motion stopped, and whether it stopped abruptly.

    That is the last frame's time, unless the stop was sudden and the frames since were only
    sharpened.
    """
    now = recent[-1]
    for later, earlier in pairwise(reversed(recent)):
        if now.change_since(earlier) > _DRIFT_LEVELS:
            step = later.change_since(earlier)
            since = later.time if step > _DRIFT_LEVELS else recent[-2].time
            return since, step > max(_KEYFRAME_LEVELS * _contrast(now), _DRIFT_LEVELS)
    return recent[0 if recent[0] is first else -2].time, False
