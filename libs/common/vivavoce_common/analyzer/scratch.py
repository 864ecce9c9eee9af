"""The temporary file that holds a step's video, and the failure when it finds no room."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from vivavoce_common.contracts.errors import DISK_FULL, Error


@contextmanager
def scratch_file() -> Iterator[tuple[IO[bytes], Path]]:
    """A file to write, and a path at which the user's other processes can read it.

    On Linux it is in no folder, so not even SIGKILL leaves a candidate's video on the disk.
    """
    if sys.platform == "linux":
        with tempfile.TemporaryFile() as file:
            yield file, Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    else:
        with tempfile.NamedTemporaryFile(prefix="vivavoce-") as file:
            yield file, Path(file.name)


def as_disk_full(error: Exception) -> Error | None:
    """The failure to report if a full disk caused the error."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Error(code=DISK_FULL, message="The worker's temporary disk is full.", retryable=True)
    return None
