"""The points that a language model drew from an answer."""

from vivavoce_common.contracts.results import Span


class Point(Span):
    """A statement about an answer, with the words that it rests on and when they were said."""

    text: str
    quote: str
    video_id: str | None = None
    """Needed only where the point is not part of its video's own results."""
