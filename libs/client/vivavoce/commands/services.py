"""One service in the foreground, as a container runs it."""

import os
import sys


def orchestrator() -> None:
    """Run the orchestrator: the API, the dashboard and the dispatch of steps."""
    _become("vivavoce_orchestrator")


def face_analyzer() -> None:
    """Run one face analyzer."""
    _become("vivavoce_face")


def speech_analyzer() -> None:
    """Run one speech analyzer."""
    _become("vivavoce_speech")


def playback_worker() -> None:
    """Run one playback worker, which makes playable copies and posters."""
    _become("vivavoce_playback")


def _become(package: str) -> None:
    # The service keeps this process's id and signals, and none of the commands' memory.
    os.execv(sys.executable, [sys.executable, "-P", "-m", package])
