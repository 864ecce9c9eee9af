"""The one place that reads the time of day."""

from datetime import UTC, datetime


def now() -> datetime:
    """Return the time in whole milliseconds, which is what MongoDB keeps."""
    time = datetime.now(UTC)
    return time.replace(microsecond=time.microsecond // 1000 * 1000)
