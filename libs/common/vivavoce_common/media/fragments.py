"""Reading on past a lost chunk in a fragmented MP4, which Safari and newer Chrome record.

FFmpeg follows each box's size to the next box, so it stops for good where bytes are missing.
"""

import re
from pathlib import Path

from vivavoce_common.media.excerpt import Excerpt, Piece
from vivavoce_common.media.framing import boxes

_FRAGMENT = rb"moof\x00\x00\x00\x10mfhd"
_TRACK_HEADER = re.compile(rb"(tfhd\x00..(.).{4}).{8}", re.DOTALL)
"""Its flags, and then the fragment's own position in the file, if the last flag is set."""
_MAX_HEADER_BYTES = 2**22


def whole_fragments(path: Path, span: range) -> list[Piece]:
    """The pieces of a take to read: all of it, unless it is in fragments and some were lost."""
    with Excerpt(path, [span]) as file:
        first = next((box for kind, box in boxes(file, 0) if kind == b"moof"), None)
        if first is None:
            return [span]
        starts = [position - 4 for position, _ in file.search(_FRAGMENT, first.start)]
        init = [box for kind, box in boxes(file, 0) if kind in (b"ftyp", b"moov")]
        pieces: list[Piece] = [span[box.start : box.stop] for box in init]
        size, lost = sum(map(len, pieces)), False
        for start, following in zip(starts, [*starts[1:], None], strict=False):
            if not (fragment := _fragment(file, start, following)):
                lost = True
                continue
            header, data = file.at(start, fragment[0].stop - start), fragment[1]
            lost |= _placed(header, start) != header
            pieces += [_placed(header, size), span[data.start : data.stop]]
            size += len(header) + len(pieces[-1])
        return pieces if lost else [span]


def _fragment(file: Excerpt, start: int, following: int | None) -> tuple[range, range] | None:
    """A fragment's header and data, unless its sizes miss the start of the following one."""
    found: dict[bytes, range] = {}
    end = start
    for kind, box in boxes(file, start):
        found.setdefault(kind, box)
        if (end := box.stop) >= (following or file.size):
            break
    if following not in (None, end) or not {b"moof", b"mdat"} <= found.keys():
        return None
    header = found[b"moof"]
    data = range(header.stop, found[b"mdat"].stop)
    return (header, data) if header.stop - start <= _MAX_HEADER_BYTES else None


def _placed(header: bytes, position: int) -> bytes:
    """The header as it must read at another position."""
    return _TRACK_HEADER.sub(
        lambda match: match[1] + position.to_bytes(8) if match[2][0] & 1 else match[0], header
    )
