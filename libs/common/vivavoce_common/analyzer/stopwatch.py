"""The time that counts against a step's timeout."""

import math
import time


class Stopwatch:
    """Measures the time since `restart`, less the pauses. Pauses may nest."""

    def __init__(self) -> None:
        self._open_pauses = 0
        self._resumed_at = -math.inf
        self.restart()

    def restart(self) -> None:
        self._counted = 0.0
        self._running_since = time.monotonic()

    @property
    def seconds(self) -> float:
        return self._counted + (0 if self._open_pauses else time.monotonic() - self._running_since)

    def pause(self) -> None:
        self._counted = self.seconds
        self._open_pauses += 1

    def resume(self) -> None:
        self._open_pauses -= 1
        self._running_since = self._resumed_at = time.monotonic()

    def was_paused_since(self, moment: float) -> bool:
        """Whether it has been paused at any time from `moment`, a `time.monotonic()`, to now."""
        return self._open_pauses > 0 or self._resumed_at >= moment
