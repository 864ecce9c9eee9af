"""The scorecard's rows, and the cache of what the models made of each recording."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tests.support.recordings import SHARED
from vivavoce_common.models import CacheSettings
from vivavoce_common.settings import load

MEDIA = SHARED / "media"

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    measure: str
    material: str
    """What it was scored on, such as "65 neutral portraits"."""
    accuracy: str
    """With its unit, such as "7.4% word errors" or "41 of 49 found"."""
    false_statements: int | None = None
    """How many wrong things were said with no flag or unreliable stretch to warn of them."""


class Cache:
    """One part's model outputs and prepared recordings."""

    def __init__(self, part: str, fresh: bool = False) -> None:
        self.folder = load(CacheSettings).cache_dir / "scorecard" / part
        self.folder.mkdir(parents=True, exist_ok=True)
        self.fresh = fresh

    def get(self, recording: Path, compute: Callable[[], T], variant: str = "") -> T:
        """What `compute` gave for a file with this content, or else gives now."""
        digest = hashlib.sha256(recording.read_bytes() + variant.encode()).hexdigest()[:16]
        kept = self.folder / f"{recording.stem}-{digest}.pickle"
        if kept.exists() and not self.fresh:
            return pickle.loads(kept.read_bytes())
        output = compute()
        partial = kept.with_suffix(".partial")
        partial.write_bytes(pickle.dumps(output))
        partial.replace(kept)
        return output


def print_rows(part: str, rows: Iterable[Row]) -> None:
    """As a Markdown table, each row as soon as it is known."""
    print(f"\n| {part.capitalize()} | Material | Accuracy | False statements |")
    print("| --- | --- | --- | --- |")
    for row in rows:
        false = "" if row.false_statements is None else row.false_statements
        print(f"| {row.measure} | {row.material} | {row.accuracy} | {false} |", flush=True)


def print_changes(rule: str, usual: Iterable[Row], without: Iterable[Row]) -> None:
    """The rows that change when a rule is switched off."""
    changed = [(was, now) for was, now in zip(usual, without, strict=True) if was != now]
    print(f"Without {rule}, {len(changed)} rows change", flush=True)
    for was, now in changed:
        print(
            f"    {now.measure}, {now.material}: {was.accuracy} → {now.accuracy}; "
            f"false {was.false_statements} → {now.false_statements}"
        )
