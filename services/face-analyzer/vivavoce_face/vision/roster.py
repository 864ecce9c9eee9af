"""Which face is which, from one look to the next."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from vivavoce_face.timer import GLANCE_SECONDS, Timer
from vivavoce_face.vision.life import GROSS_CHANGE, Life, is_sign_of_life
from vivavoce_face.vision.likeness import Change, compare
from vivavoce_face.vision.picture import Floats, Region

REMEMBERED = 12
"""How many faces that may be portraits are known again when they come back into view."""
UNSEEN_SECONDS = 1.0
"""Of the time between two looks at a face, no more than this counts as watching it."""
SAME_PLACE = 0.2
"""In face widths, for its position and its size alike: about twice the detector's jitter."""


@dataclass(frozen=True)
class Look:
    time: float
    snapshot: Floats
    framing: Literal["detector", "mesh"]
    """Which of the two placed the crop. They differ enough to hide a slight movement."""
    may_be_covered: bool = False
    """Whether the main person is near enough to hide a part of this face."""


class Sighting:
    """One face, for as long as it can be told from the others."""

    def __init__(self, box: Region, look: Look) -> None:
        self.box = box
        """Where it was last seen."""
        self.life = Life()
        self._first, self._references = look.snapshot, {look.framing: look.snapshot}
        self._time, self._glance = look.time, Timer()
        self._glance.is_due(look.time, GLANCE_SECONDS)

    def resembles(self, look: Look) -> bool:
        """Whether this is the very same picture, wherever the camera has moved it to."""
        latest = self._references.get(look.framing, self._first)
        earlier = [latest] if latest is self._first else [latest, self._first]
        return any(not is_sign_of_life(compare(one, look.snapshot)) for one in earlier)

    def watch(self, look: Look) -> Change | None:
        """Take in a look. Those between two glances serve only to catch a blink."""
        reference = self._references.setdefault(look.framing, look.snapshot)
        if reference is look.snapshot:
            return None
        change = compare(reference, look.snapshot)
        self.life.check_for_blink(change)
        covered = look.may_be_covered and is_sign_of_life(change) and change.reaches_rim
        if not covered and self._glance.is_due(look.time, GLANCE_SECONDS):
            self.life.count(change, min(max(0, look.time - self._time), UNSEEN_SECONDS))
            self._time = look.time
            if change.peak >= GROSS_CHANGE:
                # Or a portrait that was half hidden at first would differ for ever after.
                self._references = {look.framing: look.snapshot}
        return change


class Roster:
    """The faces of one video. Nobody is recognised: only a portrait is known again by its look."""

    def __init__(self) -> None:
        self._unproven: list[Sighting] = []

    def has_portrait_at(self, box: Region) -> bool:
        return any(one.life.is_portrait and is_same_place(one.box, box) for one in self._unproven)

    def identify(
        self,
        box: Region,
        look: Look,
        in_view: Collection[Sighting] = (),
        taken: Collection[Sighting | None] = (),
    ) -> Sighting:
        """One of those just `in_view`, a remembered face or a new one, but none of the `taken`."""
        unproven = [one for one in self._unproven if not one.life.is_proven]
        free = sorted(
            (one for one in dict.fromkeys([*in_view, *unproven]) if one not in taken),
            key=lambda one: one.box.distance(box),
        )
        sighting = next((one for one in free if _is_at(one, box, one in in_view)), None) or next(
            (one for one in free if not one.life.is_proven and one.resembles(look)), None
        )
        if sighting is None:
            sighting = Sighting(box, look)
        elif not sighting.life.is_proven:
            sighting.watch(look)
        sighting.box = box
        latest_first = dict.fromkeys([sighting, *unproven])
        self._unproven = sorted(latest_first, key=lambda one: one.life.is_lively)[:REMEMBERED]
        return sighting


def is_same_place(one: Region, other: Region) -> bool:
    return max(one.distance(other), abs(one.size - other.size)) < SAME_PLACE * one.size


def _is_at(sighting: Sighting, box: Region, in_view: bool) -> bool:
    """A person in view may have taken a step since the last look."""
    if in_view and not sighting.life.is_portrait:
        return sighting.box.distance(box) < box.size / 2
    return is_same_place(sighting.box, box)
