"""Results as a person reads them: the review page, and notes in plain words."""

from vivavoce_common.review.notes import Note, flag_notes, result_notes
from vivavoce_common.review.page import CONTENT_SECURITY_POLICY, DESIGN_TOKENS, render_review

__all__ = [
    "CONTENT_SECURITY_POLICY",
    "DESIGN_TOKENS",
    "Note",
    "flag_notes",
    "render_review",
    "result_notes",
]
