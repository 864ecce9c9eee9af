"""The language in which to answer a person."""

import re

from vivavoce_common.review.wording import LANGUAGES


def preferred_language(tags: str) -> str:
    """The first of the comma-separated tags that we write in. Browsers list theirs best first."""
    wanted = (re.split("[-_;]", tag.strip().lower())[0] for tag in tags.split(","))
    return next((language for language in wanted if language in LANGUAGES), LANGUAGES[0])
