"""Find the files that a sheet names, also when it was written on Windows."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from vivavoce.commands.backlog.candidates import tidy
from vivavoce.commands.terminal import warn

SAMPLED_PATHS = 100
"""How many absolute Windows paths are tried, to learn where their files are now."""


def locate(cells: Iterable[str], folder: Path) -> dict[str, Path]:
    """The file that each cell means, for a sheet that lies in `folder`. It may not exist."""
    written = {cell: _without_scheme(cell) for cell in cells}
    on_windows = {cell: path for cell, text in written.items() if (path := _windows_path(text))}
    found = {cell: _find(folder, text) for cell, text in written.items() if cell not in on_windows}
    root = _root_of(list(on_windows.values())[:SAMPLED_PATHS], folder)
    for cell, path in on_windows.items():
        if root and path.is_relative_to(root):
            found[cell] = _find(folder, str(path.relative_to(root)))
        else:
            found[cell] = Path(cell)
    return found


def _without_scheme(cell: str) -> str:
    if not cell.lower().startswith("file:///"):
        return cell
    path = unquote(cell[len("file://") :].replace("%00", ""))
    return path[1:] if PureWindowsPath(path[1:]).drive else path


def _windows_path(text: str) -> PureWindowsPath | None:
    path = PureWindowsPath(text)
    return path if path.is_absolute() and not text.startswith("/") else None


def _root_of(paths: list[PureWindowsPath], folder: Path) -> PureWindowsPath | None:
    """The Windows folder that became `folder`: the one under which the most files are found.

    All paths share one root, so two files of the same name are never taken for each other.
    """
    found = Counter(
        root
        for path in paths
        for root in path.parents
        if os.path.lexists(_find(folder, str(path.relative_to(root))))
    )
    if not found:
        return None
    root = max(found, key=lambda each: (found[each], -len(each.parts)))
    warn(f"Reading the files of {root} from {folder.resolve()}.")
    return root


def _find(folder: Path, text: str) -> Path:
    """The path as it is written, or else as Windows reads it: with `\\`, and in any letter case."""
    path = Path.home() / text[2:] if text.startswith("~/") else folder / text
    if os.path.lexists(path):
        return path
    path = folder
    for part in Path(text.replace("\\", "/")).parts:
        path /= part if os.path.lexists(path / part) else _same_name(path, part)
    return path


def _same_name(folder: Path, name: str) -> str:
    """The one entry that differs from the name only in case or spacing, or else the name."""
    try:
        alike = [e.name for e in folder.iterdir() if tidy(e.name).lower() == tidy(name).lower()]
    except OSError:
        return name
    return alike[0] if len(alike) == 1 else name
