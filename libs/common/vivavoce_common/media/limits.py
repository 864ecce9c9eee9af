"""The longest and the largest recording that is read."""

from vivavoce_common.contracts.errors import JobError

MAX_SECONDS = 2 * 3600
MAX_PIXELS = 8192 * 4320
"""8K, in either orientation."""


def too_long() -> JobError:
    return JobError("too_large", f"The recording is longer than {MAX_SECONDS // 3600} hours.")


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise JobError("too_large", f"The picture is {width}×{height}, which is larger than 8K.")
