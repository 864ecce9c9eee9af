"""The picture's part of a recording check."""

from pathlib import Path

from vivavoce_common.analyzer.checker import Checker
from vivavoce_common.analyzer.interface import Step
from vivavoce_common.contracts.results import Result
from vivavoce_face.analyzer import FaceAnalyzer


class FaceChecker(Checker):
    """Runs the analysis itself, since portraits and freezes show only over every frame."""

    def setup(self) -> None:
        self._analyzer = FaceAnalyzer()
        self._analyzer.setup()

    def examine(self, video: Path) -> Result:
        return self._analyzer.analyze(Step(video))
