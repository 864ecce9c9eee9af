"""What a feature that is built on this one may declare in its `extensions`."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from vivavoce_common.review import Point
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.rules.interview import Interview


@dataclass(frozen=True)
class PointSource:
    """Gives points for an interview's page, which lists each under its video and links it there.

    The `points` of a video's own `digest` result are shown without one.
    """

    read: Callable[[Context, Interview], Awaitable[Sequence[Point]]]
