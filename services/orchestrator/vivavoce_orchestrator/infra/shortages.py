"""A service that runs, and has run out of something."""


class ShortageError(Exception):
    """Its text is a sentence that names the service and what it lacks."""

    cure: str
