"""Who was in view when. Only at the video's end is it known which faces were people."""

from dataclasses import dataclass

from vivavoce_face.track import Track
from vivavoce_face.vision.life import Life
from vivavoce_face.vision.roster import Sighting

_OF_THE_PICTURE = ("faces", "held", "light")
"""The signals that hold whoever is in view."""


@dataclass(frozen=True)
class _Company:
    main: Life | None
    others: frozenset[Life]

    @property
    def everyone(self) -> frozenset[Life]:
        return self.others | {self.main} if self.main else self.others


class Attendance:
    def __init__(self) -> None:
        self._changes: list[tuple[float, _Company]] = []
        self._passed_over: dict[Life, set[Life]] = {}
        """For each main face that is not yet proven to live, those that were in view beside it."""
        self._trusted: Life | None = None
        """The main face of the last tick, unless it was a portrait."""

    @property
    def was_misled(self) -> bool:
        """Whether a portrait was followed while a person, who should have been, was in view."""
        return any(
            main.is_portrait and not all(other.is_portrait for other in others)
            for main, others in self._passed_over.items()
        )

    def note(self, time: float, main: Sighting | None, others: list[Sighting]) -> None:
        company = _Company(main.life if main else None, frozenset(one.life for one in others))
        if not self._changes or company != self._changes[-1][1]:
            self._changes.append((time, company))
        # Someone who is found on the tick that the main face is judged was there before it, too.
        judged, self._trusted = self._trusted, company.main
        if company.main and company.main.is_portrait:
            self._trusted = None
        for life in filter(None, (judged, self._trusted)):
            self._passed_over.setdefault(life, set()).update(company.everyone)
        self._passed_over = {
            life: beside for life, beside in self._passed_over.items() if not life.is_proven
        }

    def close(self) -> None:
        """Say that the video has ended, so that the faces seen only briefly are judged too."""
        for _, company in self._changes:
            for life in company.everyone:
                life.conclude()

    def remove_portraits(self, track: Track) -> None:
        """Take them out of the count of faces, and erase what was measured on them."""
        starts = [track.index(time) for time, _ in self._changes]
        for start, end, (_, company) in zip(
            starts, [*starts[1:], None], self._changes, strict=False
        ):
            faces = track["faces"][start:end]
            faces[faces >= 0] = sum(not life.is_portrait for life in company.everyone)
            if company.main and company.main.is_portrait:
                track.erase(slice(start, end), keep=_OF_THE_PICTURE)
