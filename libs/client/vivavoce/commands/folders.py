"""Check whether a folder can be written, without making it."""

import os
from pathlib import Path


def writable_ancestor(folder: Path) -> Path | None:
    """The folder itself, or the nearest that exists above it, if files can be made there."""
    folder = folder.resolve()
    existing = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    return existing if existing.is_dir() and os.access(existing, os.W_OK | os.X_OK) else None
