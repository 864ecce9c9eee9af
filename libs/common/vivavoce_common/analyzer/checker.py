"""The base of a check: an analyzer's quick look at a recording's quality."""

from abc import abstractmethod
from pathlib import Path

from vivavoce_common.analyzer.interface import Analyzer, Step
from vivavoce_common.contracts.checks import Findings
from vivavoce_common.contracts.errors import JobError
from vivavoce_common.contracts.results import Result


class Checker(Analyzer):
    """Gives only a result's reason and flags, so nothing of the person leaves the worker."""

    @abstractmethod
    def examine(self, video: Path) -> Result:
        """Read the recording as far as its `reason` and `flags` need."""

    def analyze(self, step: Step) -> Findings:
        try:
            result = self.examine(step.video)
        except JobError as failure:
            if failure.error.code != "not_media":
                raise
            return Findings(codes=["not_media"])
        return Findings(codes=[*([result.reason] if result.reason else []), *result.flags])
