"""What an analyzer's author writes, and what they are given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel

from vivavoce_common.contracts.base import JsonObject


@dataclass(frozen=True)
class Step:
    """One downloaded video, with what the request said about it."""

    video: Path
    options: JsonObject = field(default_factory=dict)
    """`language` (an ISO 639 code, or None to detect it), `vocabulary` and `expressions`."""
    metadata: JsonObject = field(default_factory=dict)
    inputs: dict[str, JsonObject] = field(default_factory=dict)
    """The results of the steps that this one needs, by analyzer name."""
    progress: Callable[[float], None] = lambda _share: None
    """Takes the share done, from 0 to 1. Cheap enough to call on every frame."""
    untimed: Callable[[], AbstractContextManager[None]] = nullcontext
    """Time inside `with step.untimed():` does not count against the step's timeout.

    Use it for one-time work, such as a model's download, that has time limits of its own.
    """


class Analyzer(ABC):
    """Both methods run in a child process. Raise `JobError` to fail with a named cause."""

    name: ClassVar[str]

    def setup(self) -> None:  # noqa: B027 - an analyzer with no model has nothing to load
        """Load the model, once per process."""

    @abstractmethod
    def analyze(self, step: Step) -> BaseModel | JsonObject:
        """Return the step's result."""
