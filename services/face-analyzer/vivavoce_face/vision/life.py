"""Whether a face is a person or a portrait: a photograph, poster or print, which never changes."""

from collections import deque

from vivavoce_face.vision.likeness import Change

# In the units of `Change`.
GROSS_CHANGE = 0.7
"""More than heavy noise does to a small, dim print. A head that turns or speaks passes it."""
SLIGHT_CHANGE, SLIGHT_OVER_GRAIN = 0.22, 15
"""A stir of the lips, eyes or head. The peak of noise alone is 9 to 14 times its grain."""
BLINK_CHANGE, BLINK_OVER_TYPICAL = 0.45, 6
"""A feature moves far, and the rest of the face does not. One such look proves life."""

JUDGING_SECONDS = 4.0
"""A person who sits still stirs or blinks within this time."""
LIVELY_SHARE, EXTRA_LIVELY_SHARE = 0.1, 0.2
"""Of the looks. A hand or a shadow that passes over a portrait changes fewer. A face that may be
the only person needs the lower share: to miss the candidate is worse than to miss a portrait."""
RECENT_LOOKS, RECENT_SIGNS = 10, 8
"""A face that changed in this many of its latest looks needs no more watching."""
BRIEF_LOOKS = 4
"""Enough to judge an extra face by, when no more will come."""


def is_sign_of_life(change: Change) -> bool:
    slight = max(SLIGHT_CHANGE, SLIGHT_OVER_GRAIN * change.grain)
    return change.peak >= min(GROSS_CHANGE, slight)


class Life:
    """The evidence on one face. It is a person until it has been watched for long enough."""

    def __init__(self) -> None:
        self.is_proven = False
        self.is_extra = False
        """Whether a living face was seen elsewhere in the picture."""
        self._seconds = 0.0
        self._looks = self._signs = 0
        self._recent: deque[bool] = deque(maxlen=RECENT_LOOKS)

    @property
    def is_lively(self) -> bool:
        share = EXTRA_LIVELY_SHARE if self.is_extra else LIVELY_SHARE
        return self.is_proven or self._signs >= max(1, share * self._looks)

    @property
    def is_still(self) -> bool:
        return not self.is_lively and self._looks >= BRIEF_LOOKS

    @property
    def is_new(self) -> bool:
        """Whether it is too soon to judge."""
        return not self.is_proven and self._seconds < JUDGING_SECONDS

    @property
    def is_portrait(self) -> bool:
        """By what has been seen so far. A person who was very still can yet prove otherwise."""
        return not (self.is_lively or self.is_new)

    def conclude(self) -> None:
        """Say that the video has ended."""
        if self.is_extra and self.is_still:
            self._seconds = JUDGING_SECONDS

    def count(self, change: Change, seconds: float) -> None:
        """Take in a look that came this long after the last one counted."""
        self._recent.append(is_sign_of_life(change))
        self._seconds += seconds
        self._looks += 1
        self._signs += self._recent[-1]
        self.is_proven |= sum(self._recent) >= RECENT_SIGNS

    def check_for_blink(self, change: Change) -> None:
        least = max(BLINK_CHANGE, BLINK_OVER_TYPICAL * change.typical)
        self.is_proven |= change.peak > least and not change.reaches_rim
