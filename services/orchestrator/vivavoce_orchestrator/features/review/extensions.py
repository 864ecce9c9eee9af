"""What a feature that is built on this one may declare in its `extensions`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from vivavoce_common.contracts.corrections import TranscriptRequest
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.features.review.rules import Review


@dataclass(frozen=True)
class Corrector:
    """Stores the corrections that are made on a page. Without one, every page is read-only."""

    correct: Callable[[Context, Review, str, TranscriptRequest, datetime], Awaitable[Interview]]
    """Takes the video's id, and gives the interview as it then is."""
