"""What a search finds."""

from pydantic import Field

from vivavoce_common.contracts.base import Model

MAX_QUERY_LENGTH = 5000
"""In characters: several paragraphs."""


class Highlight(Model):
    """A stretch of a snippet, in Unicode code points from 0. `end` is the first one after it."""

    start: int
    end: int


class SearchHit(Model):
    interview_id: str
    candidate_id: str
    video_id: str
    start: float
    snippet: str
    question: str | None = None
    highlights: list[Highlight] = Field(
        default_factory=list, description="The stretches of `snippet` that match."
    )


class SearchResults(Model):
    hits: list[SearchHit]
