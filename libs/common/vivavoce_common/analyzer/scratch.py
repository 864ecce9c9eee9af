"""The temporary file that holds a step's video."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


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
